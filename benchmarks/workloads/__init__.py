"""Plain TF1 workloads, a family to a file, found automatically. They run on Python 3.7 too."""
