"""Public layouts and users' tables as one list of cases; duplicates and splits."""
