"""The verdict, charts and lists of a back-test."""
