"""The LSTM models, which learn their vocabulary and all their weights from the user's own text."""
