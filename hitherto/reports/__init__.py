"""Looking back on sessions: lists of them, one as a conversation, and a period's report."""
