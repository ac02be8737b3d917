"""Pandas UDFs that run the core on Spark's workers."""
