"""Reading readers' own files."""
