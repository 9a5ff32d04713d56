"""The command line. Each command is a module here, imported only when it is used."""

import gc
import importlib
import os
import sqlite3
import sys

import click

from hitherto import log, system
from hitherto.errors import HithertoError
from hitherto.store.db import explain

COMMANDS = (
    "install",
    "status",
    "repair",
    "uninstall",
    "briefing",
    "remember",
    "recall",
    "why",
    "sessions",
    "list",
    "read",
    "forget",
    "mute",
    "link",
    "events",
    "import",
    "export",
    "sync",
    "share",
    "improve",
    "review",
    "stats",
    "projects",
    "pause",
    "resume",
    "serve",
    "dashboard",
    "demo",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        module = f"{name}_" if name in ("import", "list") else name
        command: click.Command = importlib.import_module(f"{__name__}.{module}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command, the options are those of `install`."""
        is_bare = not args or (args[0].startswith("-") and args[0] not in OWN_OPTIONS)
        if is_bare and not ctx.resilient_parsing:
            args = ["install", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if not error.message.startswith("Got unexpected extra"):
                raise
            cure = "Put quotes around a text of several words."
            raise click.UsageError(f"{error.message}. {cure}", error.ctx) from None


OWN_OPTIONS = ("-h", "--help", "--version")


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hitherto", message="%(prog)s %(version)s")
def hitherto() -> None:
    """A memory for coding agents. With no command, it installs itself.

    Example: hitherto recall "why did we drop redis"
    """


def main() -> None:
    gc.set_threshold(100_000)  # parsing makes many objects and hardly any cycles
    system.use_utf8()
    try:
        hitherto(prog_name="hitherto")
    except HithertoError as error:
        sys.exit(f"Error: {error}")
    except sqlite3.DatabaseError as error:
        sys.exit(f"Error: {explain(error)}")
    except OSError as error:
        cause = f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else error
        sys.exit(f"Error: {cause}. Check the path, its permissions and the disk's free space.")
    except ImportError as error:
        cure = f"Run {system.INSTALLER} again; no memory is lost."
        sys.exit(f"Error: Hitherto cannot load its libraries ({error}). {cure}")
    except Exception as error:
        log.error("a command failed", error)
        sys.exit(f"Error: this is a bug in Hitherto ({error!r}). Please report {log.path()}.")
    finally:
        gc.freeze()  # or the interpreter would walk all that we loaded once more as it ends
