"""Results as people read them: the pictures, the findings in words, and report.html."""
