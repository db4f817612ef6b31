"""TF-IDF and logistic regression on character n-grams, for text and for comments."""

from collections.abc import Sequence

from training.linear import fit_opinion
from training.run import Run
from training.tables import PostRow

STRENGTHS = (5, 15, 45)


def train_wording(run: Run) -> None:
    model, posts = run.model, run.data.posts

    def texts(rows: Sequence[PostRow]) -> list[str]:
        return [model.readable(row.text) for row in rows]

    def threads(rows: Sequence[PostRow]) -> list[str]:
        return [" ".join(model.readable_comments(row.comments)) for row in rows]

    written, discussed = [row for row in posts if row.text], [row for row in posts if row.comments]
    fit_opinion("text wording", model.text_wording, written, texts, STRENGTHS)
    fit_opinion("comment wording", model.comment_wording, discussed, threads, STRENGTHS)
