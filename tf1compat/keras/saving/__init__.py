"""Model files: HDF5, JSON, YAML and checkpoints."""
