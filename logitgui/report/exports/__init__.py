"""The fitted model for other programs. A target that cannot express it raises `InputError` and says why."""
