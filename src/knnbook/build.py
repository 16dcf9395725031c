"""The ``_config.yml`` of a book from knnbook 0.1 names this module. It explains, and stops."""

from knnbook.runner.errors import OLD_BOOK

raise SystemExit(f"knnbook: {OLD_BOOK}")
