"""Simulate true and null models, to measure the error rate of every default test and interval."""
