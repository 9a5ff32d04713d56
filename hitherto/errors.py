class HithertoError(Exception):
    """An expected failure. Its message names the cause and the cure."""
