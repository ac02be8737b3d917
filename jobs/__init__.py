"""Entry points: each parses arguments, calls one pipeline and sets the exit code."""
