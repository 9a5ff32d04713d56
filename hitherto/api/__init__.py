"""What Hitherto can do, as functions that every surface shares."""
