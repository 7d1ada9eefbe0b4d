"""The Winnings tab."""
