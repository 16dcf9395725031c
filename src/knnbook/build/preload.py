"""What the fork server imports once, so that each notebook starts with it."""

import gc

import sklearn.cluster
import sklearn.feature_extraction.text
import sklearn.model_selection
import sklearn.neighbors  # noqa: F401
from numba.core.registry import cpu_target

import knnbook.build.process
import knnbook.report  # noqa: F401

cpu_target.target_context.refresh()  # else the first kernel of each notebook would do it
gc.freeze()
