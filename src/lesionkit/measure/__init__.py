"""Stages that measure an outlined lesion."""
