"""Whether one statement replaces another, decided without a model. English only."""
