"""Whether a photo may be answered: its kind and its quality."""
