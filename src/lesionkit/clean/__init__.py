"""Stages that remove hair and noise from an array of pixels."""
