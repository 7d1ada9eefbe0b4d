"""The Playground's text and chart marks."""
