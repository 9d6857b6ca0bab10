"""Scores, intervals, plots and recalibration."""
