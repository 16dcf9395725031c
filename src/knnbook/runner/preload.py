"""What the fork server imports once, so that each notebook starts with it.

Nothing of ours is here: the server outlives a build, and would keep code that has been edited.
"""

import gc
from importlib import import_module

LIBRARIES = [
    *("IPython", "matplotlib.pyplot", "matplotlib.backends.backend_agg", "papermill", "seaborn"),
    *("scipy.io", "sklearn.cluster", "sklearn.datasets", "sklearn.feature_extraction.text"),
    *("sklearn.model_selection", "sklearn.neighbors", "clevercsv", "filelock"),
]

gc.disable()  # imports leave little garbage, and looking for it takes a tenth of their time
for library in LIBRARIES:
    import_module(library)
import_module("numba").njit("void()")(lambda: None)  # numba sets itself up at its first kernel
gc.freeze()
gc.enable()
