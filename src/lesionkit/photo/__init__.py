"""Bytes to an upright sRGB photo with its scale; masks in and out."""
