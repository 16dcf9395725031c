"""Claims and verdicts, plot style and tables: what the notebooks use."""

from knnbook.report import style
from knnbook.report.markup import literal
from knnbook.report.page import Page

__all__ = ["Page", "literal", "style"]
