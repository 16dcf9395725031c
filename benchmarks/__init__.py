"""Our methods beside the best that a user could otherwise run: `python -m benchmarks`."""
