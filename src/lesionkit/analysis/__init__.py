"""The `Result` of one photo, and the `Analyzer` that makes it with a method."""
