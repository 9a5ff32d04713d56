"""The pattern detector. It counts distinct sessions, never calls."""
