"""Two levels of labels, judged together."""

import pandas as pd

from kalbur.evaluation.metrics import Evaluation, evaluate


def evaluate_levels(rows: pd.DataFrame, label: str) -> Evaluation:
    """A row is right if its first label is and, where that is `label` and the row has a second one, that too.

    The columns are `first`, `second` (null where there is none), `first_predicted` and `second_predicted`.
    """
    judged = rows["second"].notna() & rows["first"].eq(label)

    def path(first: pd.Series, second: pd.Series) -> pd.Series:
        return first.mask(judged & first.eq(label), label + " / " + second.astype(str))

    return evaluate(path(rows["first"], rows["second"]), path(rows["first_predicted"], rows["second_predicted"]))
