"""More to learn from: mentions that are swapped, and known terms in their place."""
