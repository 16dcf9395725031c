"""The data sets of the book."""

from knnbook.datasets.fudan import load_fudan
from knnbook.datasets.registry import ChecksumError, DataUnavailable, fetch
from knnbook.datasets.tables import load

__all__ = ["ChecksumError", "DataUnavailable", "fetch", "load", "load_fudan"]
