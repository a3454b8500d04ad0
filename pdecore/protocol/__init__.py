"""The game a model plays: reading its replies, answering them, and the log."""
