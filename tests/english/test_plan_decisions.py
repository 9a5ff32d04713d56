from types import SimpleNamespace

from hitherto.english import rules


def test_a_plans_decision_loses_its_bold_and_keeps_its_code():
    said = "use `2 ** 8` slots for src/**/*.py"
    plan = SimpleNamespace(kind="plan", text=f"## Decisions\n- **Buffers:** {said}\n")
    assert [rule.text for rule in rules.of(plan)] == [f"Buffers: {said}"]
