"""The paper's method, with every setting named, so that a changed default moves no verdict."""

import re
from functools import cache
from typing import Any

import stopwordsiso
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from knnbook.estimators.text.characters import signs
from knnbook.estimators.text.classifier import ProgressiveTextClassifier


@cache
def paper_stop_words() -> tuple[str, ...]:
    """The Chinese list of stopwords-iso, the English list of scikit-learn, and every sign."""
    listed = stopwordsiso.stopwords("zh") | ENGLISH_STOP_WORDS
    words = {re.sub(r"[\W_]", " ", entry) for entry in listed}  # some are bracketed, as [①] is
    return (*sorted(words), *signs())


def paper_model(
    n_neighbors: int, alpha: float | None, beta: float | None, **changes: Any
) -> ProgressiveTextClassifier:
    """The cascade as this book reads the paper. The pages give k, alpha and beta."""
    model = ProgressiveTextClassifier(
        n_neighbors,
        alpha=alpha,
        beta=beta,
        rule="tolerance",  # this and the next have no effect while alpha is given
        tolerance=0.005,
        estimator=None,
        membership="similarity",
        stop_words=paper_stop_words(),
        max_features=20_000,
        sublinear_tf=True,
        segmenter="compiled",
        random_state=0,
    )
    return model.set_params(**changes)
