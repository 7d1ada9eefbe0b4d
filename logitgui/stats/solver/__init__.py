"""The solver: training data in blocks, likelihoods, Newton's method, Firth's method and penalties."""
