import pytest

from hitherto import clock
from hitherto.errors import HithertoError


@pytest.mark.parametrize(
    "text", ["0001-01-01", "31 December 9999", "9 March 2026 5pm EST", f"17:{'9' * 50}"]
)
def test_a_time_that_cannot_be_kept_is_refused(text):
    with pytest.raises(HithertoError):
        clock.parse(text)


@pytest.mark.parametrize("zone", ["17:00", "17:00 UTC", "17:00Z", "12:00 -05:00"])
def test_known_zones_are_still_read(zone):
    assert clock.parse(f"9 March 2026 {zone}") == "2026-03-09T17:00:00.000Z"
