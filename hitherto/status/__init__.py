"""Checks for everything that can stop working quietly, each with its cure."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from hitherto import clients
from hitherto.errors import HithertoError
from hitherto.status import installed, mirrored, overnight, stored
from hitherto.status.health import Health, State
from hitherto.store import db as store


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    detail: str


def check_all() -> list[Check]:
    checks: dict[str, Callable[[], Health]] = {
        "runtime": installed.of_runtime,
        "plugin": installed.of_plugin,
        **{
            p.check: partial(installed.of_set_up, c, p.check)
            for c in clients.every()
            for p in c.parts(c.home())
        },
        "schedule": installed.of_schedule,
        "agents": overnight.of_agents,
        "model": overnight.of_model,
        "config": installed.of_config,
        "store": stored.of_store,
        "backlog": stored.of_backlog,
        "formats": stored.of_formats,
        "vault": mirrored.of_vault,
        "team": mirrored.of_team,
        "semantic": stored.of_semantic,
        "sync": mirrored.of_sync,
        "mem0": mirrored.of_mem0,
    }
    results = {name: _run(check) for name, check in checks.items()}
    for name, health in results.items():
        if name != "config" and health == results["config"]:  # one mistake stops many checks
            results[name] = "fail", "not checked until config.toml is corrected"
    return [Check(name, *health) for name, health in results.items()]


def _run(check: Callable[[], Health]) -> Health:
    try:
        return check()
    except sqlite3.DatabaseError as error:
        return "fail", store.explain(error)
    except HithertoError as error:
        return "fail", str(error)
    except OSError as error:
        return "fail", f"{error}. Check the permissions, and that the disk has room."
