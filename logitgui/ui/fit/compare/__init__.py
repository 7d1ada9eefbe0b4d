"""Pinning a model, and the Compare page."""
