"""One reader per file format. Each returns a grid of uninterpreted cells."""
