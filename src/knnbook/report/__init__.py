"""Showing measurements and verdicts: what the notebooks use."""

from knnbook.datasets.tables import in_book
from knnbook.report import style
from knnbook.report.forms import beside_published
from knnbook.report.markup import literal
from knnbook.report.page import Page
from knnbook.report.rivals import measure_rivals

__all__ = ["Page", "beside_published", "in_book", "literal", "measure_rivals", "style"]
