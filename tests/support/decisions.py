"""A decision that was settled in a chat, and a reason that a commit gives."""

from tests.support.machine import git, write

RULING = "No, never store credit: the bank counts that as a chargeback. Refunds go to the card."
TASK = "Customers who return a gift get their refund as a voucher. Make refunds follow our policy."
SMALL_TASK = "Put forty labels on each page for the warehouse stocktake"
REASON = (
    "Print labels in pages\n\nThe printer's buffer holds 4 KB and it drops the rest without an"
    " error, so a page must never have more than ten labels."
)


def settle(session):
    session.user(
        "Customers ask where their refund goes when they return a gift. What's the policy?"
    )
    session.reply("I would give store credit for everything, as a voucher. Shall I?")
    session.user(RULING)
    return session.reply("Refunds go to the original card, also for gifts, and never to credit.")


def commit(repository, path, message, *options):
    write(repository / path, f"# {len(message)}\n")
    git(repository, "add", ".")
    git(repository, "commit", "-m", message, *options)
    return git(repository, "rev-parse", "HEAD").strip()
