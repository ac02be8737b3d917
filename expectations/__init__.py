"""The row rules behind quarantine, and the Great Expectations gate."""
