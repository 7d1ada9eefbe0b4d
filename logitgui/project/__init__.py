"""The immutable project state and its file format."""
