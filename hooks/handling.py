"""What a hook does with its payload."""

import os

from hitherto import clients, log, system
from hitherto.capture import backlog
from hitherto.clients import Client, HookEvent
from hitherto.hooks import ledger, syncing
from hitherto.privacy import policy
from hitherto.system import spawn


def handle(data: bytes | None, client: str) -> None:
    """Answer a payload, which is None if it was too long. Whatever goes wrong is logged."""
    name = ""
    try:
        event = _read_event(data, clients.get(client or clients.USUAL))
        name = event.name
        if output := event.client.reply(event, *_handle(event)):
            os.write(1, system.for_any_shell(output))
        if not policy.is_off():
            _sync(event)  # last, so that it takes no time from the greeting
        if name.isalnum():
            log.clear_crashes(name)
    except Exception as error:
        log.error("a hook failed", error)
        if name.isalnum() and log.is_bug(error):
            log.note_crash(name)


def _read_event(data: bytes | None, client: Client) -> HookEvent:
    try:
        if data is None:
            raise ValueError("it is past the limit of 64 MB")
        return client.event(data)
    except ValueError as error:
        log.write(f"a hook ignored its payload: {error}")
        return HookEvent(client, {})


def _sync(event: HookEvent) -> None:
    if event.is_last and event.moment == "end":
        syncing.start(event.folder, event.transcript, event.client.name)
    elif event.moment == "greeting" and event.source != "compact":
        syncing.start()


def _handle(event: HookEvent) -> tuple[str, str]:
    """Returns the context for the model, and the banner for the user."""
    if policy.is_off():
        if event.session:
            policy.keep_out(event.session)
        return "", ""
    if event.transcript:
        try:
            backlog.spool(event.transcript)
        except OSError as error:
            log.set_failure("capture failed", error)
    is_kept_out = policy.is_kept_out(event.session)
    if event.moment in ("greeting", "prompt", "end") and event.session and not is_kept_out:
        ledger.note_running(event.session, not event.is_last)
    if event.is_last and event.moment == "end":
        spawn.start(event.folder, event.transcript, event.client.name, job="hitherto.jobs:at_end")
    elif event.moment == "end":
        spawn.start(job="hitherto.jobs:after_turn")
    if event.moment in ("", "end") or is_kept_out:
        return "", ""
    if event.moment == "greeting":
        return _greet(event)
    from hitherto.hooks import moments

    greeting, banner = _owed_greeting(event)
    return "\n".join(filter(None, [greeting, moments.hint(event)])), banner


def _greet(event: HookEvent) -> tuple[str, str]:
    if event.client.greets_with_prompt:
        told = ledger.Ledger(event.session)
        told.note("headless", int(system.is_headless()))  # by the prompt, every run takes keys
        told.note("owed", event.source or "startup")
        return "", ""
    from hitherto.hooks.moments import greeting

    return greeting.respond(event)


def _owed_greeting(event: HookEvent) -> tuple[str, str]:
    may_be_owed = event.moment == "prompt" and event.client.greets_with_prompt
    if not (may_be_owed and (told := ledger.Ledger(event.session)).owed):
        return "", ""
    from hitherto.hooks.moments import greeting

    event.source = told.owed
    told.note("owed", "")
    text, banner = greeting.respond(event)
    return (text and f"{clients.HEADLESS}\n{text}", "") if told.is_headless else (text, banner)
