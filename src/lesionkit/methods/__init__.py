"""The ways to outline a lesion, a file for each."""
