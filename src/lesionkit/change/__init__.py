"""The change in a lesion between visits."""
