"""What the recipe does to the linear head before, during and after training."""
