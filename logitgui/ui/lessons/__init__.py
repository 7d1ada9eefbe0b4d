"""Lessons: the strip, its editor, the built-in lessons' menu, and their reports."""
