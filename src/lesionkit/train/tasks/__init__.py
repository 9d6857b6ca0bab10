"""What differs between the kinds of model: examples, loss, validation and what the card says."""
