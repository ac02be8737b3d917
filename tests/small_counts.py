"""Settings with which the count-based models fit the made-up reviews in a moment."""

SETTINGS = {}
