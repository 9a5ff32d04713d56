"""The block that tells a client's model how to use memory."""

from pathlib import Path

from hitherto import templates
from hitherto.installer import blocks, edits
from hitherto.installer.entries import Notes
from hitherto.installer.plan import Step
from hitherto.installer.receipt import Receipt


def add(path: Path, receipt: Receipt) -> Step | None:
    def change(text: str, notes: Notes) -> str:
        return blocks.add(text, blocks.MARKDOWN, templates.render("instructions.md"), notes)

    return edits.adding("Add a short marked block to {}", edits.File(path), change, receipt)


def remove(path: Path, receipt: Receipt) -> Step | None:
    def change(text: str, notes: Notes) -> str:
        return blocks.remove(text, blocks.MARKDOWN, notes)

    return edits.removing("Remove our block from {}", edits.File(path), change, receipt)
