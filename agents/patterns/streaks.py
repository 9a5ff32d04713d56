"""Whether something that kept going wrong has stopped."""

from itertools import groupby


def has_stopped(went_well: list[bool], at_least: int = 1) -> bool:
    """Given the sessions that tried it, in order.

    What fails every time is over with one success. What fails now and then, such as a formatter's
    check, is over only after a longer run of successes than it ever had between two failures.
    """
    runs = [len(list(run)) for is_good, run in groupby(went_well) if is_good]
    between = runs[1:-1] if went_well[0] else runs[:-1]
    return went_well[-1] and runs[-1] >= max(at_least, max(between, default=0) + 1)
