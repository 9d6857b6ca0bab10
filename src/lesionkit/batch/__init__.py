"""Many photos through an executor."""
