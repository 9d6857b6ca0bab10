"""Networks, losses, augmentation and the training loop. The only package that imports torch."""
