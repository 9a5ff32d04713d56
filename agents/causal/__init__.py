"""The causal tracker. It says "followed by", never "caused", and links by identifiers only."""
