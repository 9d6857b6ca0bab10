"""The networks, a file each. All take normalised images as (batch, 3, height, width) and give logits."""
