"""The consolidator: proposes, promotes, merges and expires memories."""
