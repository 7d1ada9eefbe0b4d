"""The sidebar of model settings."""
