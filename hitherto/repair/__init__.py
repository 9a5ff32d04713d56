"""Finding what is wrong with the store, and saving what can be saved of it."""
