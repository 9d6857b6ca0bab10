"""Whether a photo is suitable, and the probability of each diagnosis."""
