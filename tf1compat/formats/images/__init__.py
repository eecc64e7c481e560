"""Image files, decoded to the pixels that TF gives. Each decoder raises ValueError for a bad file."""
