"""Controls and layout parts that every tab is built from."""
