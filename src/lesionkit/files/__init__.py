"""The plumbing: atomic writes, content hashes, progress, and text that stays text in a spreadsheet."""
