"""What changes a sentence's tag scores before they are decoded."""
