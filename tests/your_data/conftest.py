from pathlib import Path

import pandas as pd
import pytest

from knnbook.datasets.readers.table import Table


@pytest.fixture
def table_of():
    """Make a table from columns, as if it had been read with its header in row 1."""

    def make(**columns):
        cells = pd.DataFrame({name: list(map(str, v)) for name, v in columns.items()}, dtype=object)
        return Table(Path("a.csv"), cells.set_axis(cells.index + 2), [])

    return make
