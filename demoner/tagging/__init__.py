"""The one path from a text to its entities."""
