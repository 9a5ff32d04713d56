class HithertoError(Exception):
    """An expected failure. Its message names the cause and the cure."""


class VersionConflict(HithertoError):
    """Somebody else wrote first. ``version`` and ``text`` are what holds now."""

    def __init__(self, name: str, expected: int, version: int, text: str) -> None:
        now = f"is at version {version}" if version else "does not exist (version 0)"
        super().__init__(
            f"{name} {now}, not {expected}. Merge your change and expect version {version}."
            + (f" It reads: {text}" if text else "")
        )
        self.version, self.text = version, text
