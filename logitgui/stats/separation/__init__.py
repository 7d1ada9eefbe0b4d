"""Detect complete and quasi-complete separation, and identify the columns that cause it."""
