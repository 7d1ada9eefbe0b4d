"""The Data page, and the screen before any data is open."""
