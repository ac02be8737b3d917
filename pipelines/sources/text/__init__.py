"""CSV and JSON Lines files.

Spark's own readers garble, drop or merge bad rows and cannot name a line. So Spark only carries the bytes, from any
file system (`transport`), and Python parses them on the executors: once to find faults, then for the rows (`passes`).
A task turns each of its `blocks` into lines (`decoding`), and those into cells (`delimited`, `jsonlines`).
"""
