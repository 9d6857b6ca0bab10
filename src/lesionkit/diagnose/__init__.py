"""The probability of each diagnosis."""
