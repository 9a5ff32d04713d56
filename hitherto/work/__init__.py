"""What episodes tell of the work that was done. Nothing here reads the store."""
