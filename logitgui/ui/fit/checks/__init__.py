"""The Checks page."""
