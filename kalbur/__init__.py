"""Turkish text classification: configuration, text, models and evaluation. Nothing here needs Spark."""
