"""The File menu, the project file, recent files and crash recovery."""
