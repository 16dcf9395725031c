"""What the fork server imports once, so that each notebook starts with it. Nothing here computes."""

import gc

import sklearn.cluster  # noqa: F401
import sklearn.feature_extraction.text  # noqa: F401
import sklearn.model_selection  # noqa: F401
import sklearn.neighbors  # noqa: F401
from numba.core.registry import cpu_target

import knnbook.build.batch  # noqa: F401
import knnbook.report  # noqa: F401

cpu_target.target_context.refresh()  # else the first kernel of each notebook would do it
gc.freeze()
