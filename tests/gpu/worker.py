"""What a Python worker of Spark does, for processes that import it by name."""

from typing import NamedTuple

import pandas as pd
import psutil
import torch

from kalbur.models.neural import sharing
from udfs.batches import score_batches


class Report(NamedTuple):
    predictions: pd.DataFrame
    servers: int  # that this worker started
    touched_gpu: bool


def score(folder, gpu, batches, all_done):
    """Score on the GPU or, given none, on a server for which the CPU plays one. Stay until all the others have."""
    try:
        if gpu is None:
            sharing.SERVER = "tests.fake_gpu"
        frames = score_batches(folder, map(pd.Series, batches), local=False, top_words=2, assigned_gpu=gpu or 0)
        predictions = pd.concat(frames, ignore_index=True)
        return Report(predictions, len(psutil.Process().children()), torch.cuda.is_initialized())
    finally:
        all_done.wait(timeout=300)
