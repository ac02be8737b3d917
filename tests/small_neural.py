"""Settings with which the neural models fit the made-up reviews in a moment."""

SETTINGS = {"transformer": {"epochs": 6, "batch_size": 16, "learning_rate": 3e-3, "freeze_embeddings": False}}
