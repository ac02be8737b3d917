"""The GPUs that a scheduler has given this process. It imports no torch, so any job can afford to set them."""

GPUS: list[int] = []  # empty: all of the machine's
