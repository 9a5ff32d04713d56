from typing import Any

import click

from hitherto import rereading
from hitherto.api import briefing, sync
from hitherto.api.import_ import Imported, import_history, other_tools, prepare_semantic
from hitherto.capture import backlog
from hitherto.cli import common, import_, status, uninstall
from hitherto.cli.common import carry_out, say
from hitherto.installer import install
from hitherto.installer.choices import Choices
from hitherto.privacy import policy
from hitherto.store import db as store
from hitherto.text import count


@click.command("install")
@common.yes_option
@click.option("--dry-run", is_flag=True, help="Show the plan and write nothing.")
@click.option("--memory-dir", metavar="DIR", help="Keep the Markdown vault in this folder.")
@click.option("--with-semantic", is_flag=True, help="Also search by meaning, with a local model.")
@click.option("--with-model", is_flag=True, help="Let the agents ask your `claude` command.")
@click.option("--with-mem0", is_flag=True, help="Mirror to Mem0: hosted with a key, else on disk.")
@click.option("--mem0-key", metavar="KEY", help="Its key; or set MEM0_API_KEY for hosted Mem0.")
@click.option("--mem0-user-id", metavar="ID", help="Whose they are there; by default your login.")
@click.option("--mem0-url", metavar="URL", help="The address of a self-hosted Mem0 server.")
@click.option("--no-cron", is_flag=True, help="Do not schedule the agents.")
@click.option("--no-import", is_flag=True, help="Do not import the existing transcripts.")
@click.option("--status", "as_status", is_flag=True, help="The same as `hitherto status`.")
@click.option("--uninstall", "as_uninstall", is_flag=True, help="The same as `hitherto uninstall`.")
@click.option("--purge", is_flag=True, help="With --uninstall, erase all memory too.")
@common.json_option
def command(as_status: bool, as_uninstall: bool, purge: bool, **options: Any) -> None:
    """Install or upgrade Hitherto for this user.

    Example: hitherto install --yes --no-cron
    """
    invoke = click.get_current_context().invoke
    if as_status:
        invoke(status.command, as_json=options["as_json"])
    elif as_uninstall:
        shared = {name: options[name] for name in ("yes", "dry_run", "as_json")}
        invoke(uninstall.command, purge=purge, **shared)
    elif purge:
        raise click.UsageError("--purge goes with --uninstall.")
    else:
        _install(**options)


def _install(no_import: bool, yes: bool, dry_run: bool, as_json: bool, **choices: Any) -> None:
    chosen, is_off = Choices(**choices), policy.is_off()
    plan = install.plan(chosen)
    if is_off:
        plan.warnings.append("HITHERTO_OFF is set, so nothing is imported, sent or shown now.")
    found = 0 if no_import or is_off else len(backlog.under(backlog.usual_roots()))
    then = [f"Import your {count(found, 'transcript')}, without secrets"] if found else []
    then.append("Follow Claude's auto memory and your projects' commit messages, read-only")
    report = carry_out(plan, "Install?", then, yes=yes, dry_run=dry_run, as_json=as_json)
    if not dry_run:
        install.finish(bool(plan.steps), imports=not no_import)
        imported = None if no_import or is_off else import_history(progress=common.with_progress)
        if not imported:  # install.sh deletes this copy of the program, so no job may outlast it
            with store.connect() as db:
                rereading.finish(db, common.with_progress)
        with common.working("Preparing search"):
            problem = prepare_semantic()
        if problem:
            common.warn(f"Recall works, but not yet by meaning: {problem}. See `hitherto status`.")
        is_mirrored = chosen.mem0_backend and not is_off
        if is_mirrored and (error := sync.fill_mem0(common.with_progress).error):
            common.warn(f"{error} It is tried again tonight, and by `hitherto sync`.")
        if not (is_off or sync.consent()):
            common.warn(f"{sync.OFFER} {sync.CHOOSE}")
        greeting = "" if is_off else briefing.latest_briefing()
        report |= {"imported": imported, "greeting": greeting}
        if not as_json:
            _conclude(bool(plan.steps), imported, greeting)
    if as_json:
        common.print_json(report)


def _conclude(changed: bool, imported: Imported | None, greeting: str) -> None:
    if imported and (imported.added or imported.problems):
        import_.report(imported, dry_run=False)
    say(("Hitherto is installed." if changed else "Hitherto is up to date.", "bold green"))
    if changed:
        say("It works in new sessions, in folders that you have chosen to trust.")
    if changed and imported and (others := other_tools()):
        import_.show(others)
        say("`hitherto import` brings them in.")
    if greeting:
        say("\nYour next session in your latest project will open with:\n")
        say((greeting, "cyan"))
