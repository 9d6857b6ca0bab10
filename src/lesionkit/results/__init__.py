"""The results folder with its corrections, its exports and its report."""
