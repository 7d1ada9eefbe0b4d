"""From a table and model settings to a fitted model and all that follows from it."""
