"""The adaptive-K classifier."""
