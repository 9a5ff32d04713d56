"""Files that change together."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from hitherto.agents.findings import Finding
from hitherto.agents.history import Past
from hitherto.work import results

SESSIONS = 3
SHARE = 0.6  # of the sessions that edited either
SWEEP = 25  # files; a session that edits more says little about any two
_TEST_MARK = re.compile(r"^test_|_test(?=\.)|\.(?:test|spec)(?=\.)|Tests?(?=\.)")


def find(sessions: Iterator[Past]) -> Iterator[Finding]:
    edits: dict[str, dict[int, str]] = defaultdict(dict)  # for each file, a ref by session
    together: dict[tuple[str, str], list[int]] = defaultdict(list)
    for past in sessions:
        edited = {path: call.ref for call in past.calls for path in results.edited(call)}
        if len(edited) <= SWEEP:
            for path, ref in edited.items():
                edits[path][past.session.id] = ref
            for pair in combinations(sorted(edited), 2):
                together[pair].append(past.session.id)
    groups: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for pair, shared in together.items():
        is_tied = len(shared) >= max(SESSIONS, SHARE * max(len(edits[path]) for path in pair))
        if is_tied and not _is_code_and_its_test(*pair):
            groups[tuple(shared)].update(pair)
    for numbers, group in groups.items():
        files, most = sorted(group), max(len(edits[path]) for path in group)
        text = (
            f"{', '.join(files[:-1][:5])} and {files[-1]} changed together in {len(numbers)} "
            f"sessions; none of them changed in more than {most}"
        )
        evidence = tuple(edits[path][number] for number in numbers for path in files[:2])
        yield Finding("together", " ".join(files), text, evidence)


def _is_code_and_its_test(one: str, other: str) -> bool:
    """Whether one file tests the other. Such a pair is too obvious to report."""
    names = [path.rpartition("/")[2] for path in (one, other)]
    return names[0] != names[1] and len({_TEST_MARK.sub("", name) for name in names}) == 1
