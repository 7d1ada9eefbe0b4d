"""Read files, type their columns and build the design matrix."""
