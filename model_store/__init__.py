"""Text to model inputs, and the bundle that holds a trained model."""
