"""Model folders and exports: what they hold, and saving, loading and pushing them."""
