"""The Odds and Winnings tabs' results as sentences, tables and charts."""
