from hitherto import remember
from hitherto.api.import_ import import_history
from hitherto.views import conversation
from tests.support.history import night, on, stated
from tests.support.kills import kill


def test_a_plain_rule_is_taken_up_though_its_first_hearing_was_killed(machine, shop):
    machine.session(shop).work("From now on, never push to main directly.")
    kill("import", "agents.journal", "import")
    import_history()
    assert [rule.text for rule in stated()] == ["From now on, never push to main directly."]


def test_a_hearing_does_not_read_all_history(machine, shop, monkeypatch):
    on(machine, shop, 1).work("Cache the station list")
    import_history()
    read, of_session = set(), conversation.of_session
    monkeypatch.setattr(conversation, "of_session", lambda db, n: read.add(n) or of_session(db, n))
    on(machine, shop, 2).work("From now on, never push to main directly.")
    import_history()
    assert len(stated()) == 1
    assert [(n,) for n in read] == machine.sql("SELECT max(id) FROM sessions WHERE client != 'git'")


def test_a_later_hearing_does_not_revive_a_rule_that_was_taken_back(machine, shop, now):
    def said(day, prompt):
        on(machine, shop, day).work(prompt)
        import_history()
        return [rule.text for rule in stated()]

    rule, other = "Never edit the lockfile.", "From now on, always use pnpm."
    said(1, rule)
    said(2, rule)
    night("consolidate")
    assert said(3, "From now on you can edit the lockfile.") == []
    assert said(4, other) == [other]


def test_a_later_hearing_does_not_withdraw_a_rule_that_was_said_again(machine, shop, now):
    own, usual = "Always use tabs for indentation.", "Use spaces for indentation"
    on(machine, shop, 1).work(own)
    import_history()
    remember(usual, scope="global", valid_from="2026-03-02")
    for day, prompt in ((3, "Use tabs for indentation."), (4, "From now on, always use pnpm.")):
        on(machine, shop, day).work(prompt)
        import_history()
        assert own in [rule.text for rule in stated()]
