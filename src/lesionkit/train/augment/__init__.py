"""Random changes to a training picture and its mask."""
