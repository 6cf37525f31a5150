"""What the recipe does to the head before, during and after training."""
