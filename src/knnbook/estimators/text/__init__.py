"""The progressive text classifier."""
