"""Typed edges from memories."""

from typing import TYPE_CHECKING

from hitherto.store.db import IN_LIST, Store

if TYPE_CHECKING:
    from hitherto.writes import Link


def add(db: Store, source: str, relation: str, target: str) -> bool:
    row = db.insert("links", "INSERT OR IGNORE", source=source, relation=relation, target=target)
    return bool(row.rowcount)


def remove(db: Store, source: str, relation: str, target: str) -> bool:
    sql = "DELETE FROM links WHERE source = ? AND relation = ? AND target = ?"
    return bool(db.execute(sql, (source, relation, target)).rowcount)


def retarget(db: Store, old: str, new: str) -> None:
    db.run("UPDATE OR REPLACE links SET target = ? WHERE target = ?", new, old)


def remove_from(db: Store, source: str) -> None:
    db.run("DELETE FROM links WHERE source = ?", source)


def remove_touching(db: Store, nodes: list[str]) -> None:
    for end in ("source", "target"):
        db.run(f"DELETE FROM links WHERE {end} {IN_LIST}", nodes)


def targets(db: Store, source: str, relation: str) -> list[str]:
    return db.column("SELECT target FROM links WHERE source = ? AND relation = ?", source, relation)


def sources(db: Store, relation: str, target: str) -> list[str]:
    return db.column("SELECT source FROM links WHERE target = ? AND relation = ?", target, relation)


def either_way(db: Store, ref: str, relation: str) -> list[str]:
    """The refs of the memories linked to or from this one, except those not stored here."""
    sql = "SELECT target FROM links JOIN memories ON ref = target WHERE source = ? AND relation = ?"
    return list(dict.fromkeys(db.column(sql, ref, relation) + sources(db, relation, ref)))


def touching(db: Store, node: str) -> "list[Link]":
    from hitherto.writes import Link  # which the worker after a turn is spared

    sql = "SELECT * FROM links WHERE source = :node UNION SELECT * FROM links WHERE target = :node"
    return [Link(*row) for row in db.execute(sql, {"node": node})]
