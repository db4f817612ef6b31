"""Logistic regression on labelled posts, with its penalty chosen on validation posts."""

from collections.abc import Sequence
from typing import Any

from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from tqdm.auto import tqdm

from training.sampling import expected_draws, group_weights, story_weights
from training.tables import PostRow


def best_logistic(
    name: str,
    features: Any,
    rows: Sequence[PostRow],
    val_features: Any,
    val_rows: Sequence[PostRow],
    strengths: Sequence[float],
    intercept: bool = True,
) -> LogisticRegression:
    weights = expected_draws(rows, story_weights(rows)).double().numpy()
    solver = "liblinear" if sparse.issparse(features) else "lbfgs"
    candidates = [
        LogisticRegression(
            C=strength, fit_intercept=intercept, solver=solver, max_iter=500, random_state=0
        ).fit(features, [row.fake for row in rows], weights)
        for strength in tqdm(strengths, desc=name)
    ]
    return min(
        candidates,
        key=lambda candidate: log_loss(
            [row.fake for row in val_rows],
            candidate.predict_proba(val_features),
            sample_weight=group_weights(val_rows).numpy(),
            labels=[False, True],
        ),
    )
