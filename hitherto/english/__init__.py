"""All that depends on the English language."""
