"""Stages that find a lesion in an array of pixels."""
