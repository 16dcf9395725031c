"""The comparisons that readers run on their own files."""
