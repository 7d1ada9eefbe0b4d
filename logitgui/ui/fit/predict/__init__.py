"""The Predict page: one hypothetical case, or the rows of a file."""
