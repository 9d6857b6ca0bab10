"""The result, the table of methods, the analyzer, and the comparison of two visits."""
