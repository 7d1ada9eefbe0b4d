"""Results described once, for the window, the command line and exported files."""
