"""Training data: labels, splits, the audit and augmentation."""
