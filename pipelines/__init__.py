"""Spark flows, with sources, Delta tables and the Spark set-up at the edges."""
