"""Session: plans, regions, caches and the variable store."""
