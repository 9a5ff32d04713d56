"""What users already have in other tools: a module for each format, and one way in."""
