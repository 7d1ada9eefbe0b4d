"""The graphical interface. No other package imports Qt."""
