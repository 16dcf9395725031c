"""The cascade as the paper words it: a document at a time, with jieba and scikit-learn.

It is slow, and exists so that tests can hold the fast code to it. It folds no traditional script.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from knnbook.estimators.text.segment import jieba_tokenizer
from knnbook.mdp3wd.protocol import paper_stop_words

READS = {
    "title": ["title"],
    "summary": ["title", "abstract", "keywords"],
    "full": ["title", "abstract", "keywords", "body"],
}


def decide(
    train: pd.DataFrame, test: pd.DataFrame, k: int, alpha: float, beta: float
) -> Iterator[tuple[str, str, float]]:
    """Each test document's label, last stage and membership. No field may be empty."""
    stop = set(paper_stop_words())

    def words(text: str) -> list[str]:
        cut = jieba_tokenizer().cut(text.lower(), HMM=False)
        return [word for word in cut if re.match(r"\w", word) and word not in stop]

    models = {}
    for stage, fields in READS.items():
        tfidf = TfidfVectorizer(analyzer=words, sublinear_tf=True)
        models[stage] = tfidf, tfidf.fit_transform(train[fields].agg(" ".join, axis=1))

    for _, document in test.iterrows():
        stage = "title"
        while True:
            tfidf, vectors = models[stage]
            query = tfidf.transform([" ".join(document[READS[stage]])])
            cosines = (vectors @ query.T).toarray().ravel()
            nearest = np.argsort(-cosines, kind="stable")[:k]
            shares: dict[str, float] = defaultdict(float)
            for row in nearest[cosines[nearest] > 0]:
                shares[train["label"].iloc[row]] += cosines[row] / cosines[nearest].sum()
            label = max(shares, key=shares.__getitem__, default=train["label"].mode()[0])
            if stage == "full" or shares[label] >= alpha:
                yield label, stage, shares[label]
                break
            stage = "summary" if stage == "title" and shares[label] > beta else "full"
