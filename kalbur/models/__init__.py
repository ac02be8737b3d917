"""Models: one interface, one table of names, and the training that is common to all."""
