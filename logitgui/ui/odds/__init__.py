"""The Odds tab."""
