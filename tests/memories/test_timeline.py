"""Writing, superseding, forgetting and as-of, against a model that is obviously right."""

import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from hitherto import forget, recall, remember
from hitherto.system import paths

DAYS = st.integers(1, 6)
TOPICS = st.sampled_from(["keyed", "gateway", "proxy"])


class Timeline(RuleBasedStateMachine):
    """Of all that was said on a topic up to a moment, the latest holds, unless it is forgotten."""

    def __init__(self):
        super().__init__()
        shutil.rmtree(Path(paths.home()), ignore_errors=True)
        self.said = []  # time, topic, text, ref
        self.forgotten = set()
        self.ended = {}  # by --supersedes: the number of a statement, and when

    def time(self, day):
        return f"2026-03-0{day}T00:{len(self.said):02}:00Z"

    @rule(topic=TOPICS, port=st.integers(1, 3), day=DAYS)
    def state(self, topic, port, day):
        text, time = f"The {topic} port is {port}", self.time(day)
        ref = remember(text, key=topic if topic == "keyed" else None, valid_from=time).ref
        before = max(
            ((one, n) for n, one in enumerate(self.said) if one[1] == topic and one[0] < time),
            default=None,
        )
        if before and before[0][2] == text and before[1] in self.ended:
            self.ended[len(self.said)] = self.ended[before[1]]  # said again while it held
        self.said.append((time, topic, text, ref))

    @rule(pick=st.integers(0, 99))
    def forget_or_restore(self, pick):
        if self.said:
            ref = self.said[pick % len(self.said)][3]
            forget(ref, apply=ref not in self.forgotten, undo=ref in self.forgotten)
            self.forgotten ^= {ref}

    @rule(pick=st.integers(0, 99))
    def supersede(self, pick):
        if self.said:
            ref = self.said[pick % len(self.said)][3]
            remember(f"Ended{len(self.ended)}x{pick}", supersedes=ref, valid_from="2026-03-08")
            self.ended |= {n: "2026-03-08" for n, one in enumerate(self.said) if one[3] == ref}

    def expected(self, moment):
        latest = {}
        for number, (time, topic, text, ref) in sorted(enumerate(self.said), key=lambda p: p[1]):
            if time <= moment:
                latest[topic] = (number, text, ref)
        return {
            text
            for number, text, ref in latest.values()
            if ref not in self.forgotten and self.ended.get(number, "9") > moment
        }

    @invariant()
    def recall_agrees(self):
        assert {hit.text for hit in recall("port")} == self.expected("2027")
        for day in (2, 4, 6):
            as_of = f"2026-03-0{day}T12:00:00Z"
            assert {hit.text for hit in recall("port", as_of=as_of)} == self.expected(as_of)


@pytest.mark.usefixtures("shop")
def test_the_store_agrees_with_the_model():
    run_state_machine_as_test(Timeline, settings=settings(max_examples=25, stateful_step_count=16))
