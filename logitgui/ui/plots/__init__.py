"""Themed plots that can be copied and saved."""
