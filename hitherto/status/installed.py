"""Whether all that `hitherto install` or the plugin set up is in place."""

import os

from hitherto import clients, config, log
from hitherto.clients import Client
from hitherto.clients.parts import Hooks, HooksFile
from hitherto.installer import install, libraries, parts, plugin, schedule
from hitherto.installer import receipt as receipts
from hitherto.installer.plan import Step
from hitherto.status.health import Health
from hitherto.system import INSTALLER, paths, programs
from hitherto.system.paths import printable

REINSTALL = "Run `hitherto install`."


def of_runtime() -> Health:
    if not os.access(paths.launcher(), os.X_OK):
        return "fail", f"Hitherto is not installed. Run {INSTALLER} in its clone."
    done = programs.run(paths.launcher(), "--version")
    if done.code:
        cause = done.last_line
        return "fail", cause if "to repair it" in cause else f"{cause}. Run {INSTALLER} again."
    if (hook := programs.run(paths.launcher(), "hook", input="{}")).code:
        return "fail", f"No hook can start: {hook.last_line}. Run {INSTALLER} again."
    if cause := libraries.problem():  # as after an upgrade of Python, which the hooks outlive
        return "fail", f"The MCP tools and sync cannot run: {cause}. Run {INSTALLER} again."
    return "ok", f"{done.output.strip()} at {printable(paths.launcher())}"


def of_plugin() -> Health:
    if not (removal := plugin.removal()):
        return "ok", "not in use"
    if not plugin.is_active():
        return "ok", f"steps aside for the hooks of `hitherto install`; `{removal}` removes it"
    if failure := plugin.failure():
        return "warn", failure
    return "ok", f"active; `{removal}` removes it"


def of_set_up(client: Client, check: str) -> Health:
    """The health of one part of a client's set-up. Only the usual client's hooks are vital."""
    home = client.home()
    if not install.is_wanted(client):
        return "ok", f"not set up, since there is no {printable(home)}"
    if client is not plugin.CLIENT and _is_plugin_alone():
        return "ok", "not set up by the plugin; `hitherto install` does that"
    by_plugin = client is plugin.CLIENT and plugin.is_active()
    own = [part for part in client.parts(home) if part.check == check]
    has_hooks = any(isinstance(part, Hooks | HooksFile) for part in own)
    for part in own:
        if not by_plugin and parts.add(part, receipts.load()):
            what = f"{printable(part.files[0])} lacks our {parts.noun(part)}, or it was changed."
            is_vital = has_hooks and client.name == clients.USUAL
            return "fail" if is_vital else "warn", f"{what} {REINSTALL}"
    if has_hooks and (obstacle := client.obstacle(home)):
        return "fail", obstacle
    if check == "hooks" and (crashing := log.crashing_hooks()):
        cure = f"Run `hitherto install`; if it goes on, please report {printable(log.path())}."
        return "fail", f"The hook for {' and '.join(crashing)} keeps crashing. {cure}"
    if by_plugin:
        return "ok", "given by the plugin"
    where = f"set up in {printable(home if own[1:] else own[0].files[0])}"
    return "ok", ". ".join(filter(None, [where, client.reminder(home) if has_hooks else ""]))


def _is_plugin_alone() -> bool:
    return plugin.is_active() and not receipts.load().homes


def of_schedule() -> Health:
    if _is_plugin_alone():
        return "ok", "none with the plugin; the agents catch up when a session starts"
    receipt = receipts.load()
    if receipt.homes and not receipt.cron:
        return "ok", "off, as chosen with --no-cron"
    try:
        missing: Step | None = schedule.add(receipt)
    except schedule.Unavailable as cause:
        return "warn", f"Nothing runs overnight: {cause}. Mend that, then run `hitherto install`."
    if missing:
        return "warn", f"Our jobs are missing from {schedule.title()}, or were changed. {REINSTALL}"
    return "ok", f"five jobs in {schedule.title()}"


def of_config() -> Health:
    config.load()
    return "ok", printable(paths.config()) if os.path.exists(paths.config()) else "the defaults"
