"""What all torch models share: the device, the training loop and its checkpoints."""
