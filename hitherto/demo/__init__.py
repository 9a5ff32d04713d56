"""A few weeks of an invented project, put through the real thing."""
