"""What the fork server imports once, so that each notebook starts with it."""

import gc

import numba
import sklearn.cluster
import sklearn.feature_extraction.text
import sklearn.model_selection
import sklearn.neighbors  # noqa: F401

numba.njit("void()")(lambda: None)  # numba sets itself up at its first kernel
gc.freeze()
