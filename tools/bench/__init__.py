"""Times Ingot beside its peers."""
