"""A token that no service issued."""

RANDOM = "Q7W2E9R4T1Y8U3I6O5P0ASDFGHJKLZXC"
TOKEN = f"ghp_{RANDOM}"
