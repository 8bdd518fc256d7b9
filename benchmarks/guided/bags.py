"""Bag-of-words classifiers of messages, which train in seconds."""

from collections.abc import Sequence

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline

from lexaudit.data.rows import Row


def logistic(rows: Sequence[Row]) -> Pipeline:
    regression = LogisticRegression(C=10, class_weight="balanced")
    return _fitted(make_pipeline(TfidfVectorizer(), regression), rows)


def bayes(rows: Sequence[Row]) -> Pipeline:
    return _fitted(make_pipeline(CountVectorizer(), MultinomialNB(fit_prior=False)), rows)


def _fitted(pipeline: Pipeline, rows: Sequence[Row]) -> Pipeline:
    return pipeline.fit([row.text for row in rows], [row.label for row in rows])
