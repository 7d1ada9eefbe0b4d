"""Utilities shared by all layers: errors, notices, progress, threads and number formatting."""
