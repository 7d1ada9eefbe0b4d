"""The walk-forward back-test of a model against betting prices, and the pricing of fixtures."""
