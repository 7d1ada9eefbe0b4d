"""The Playground's points, the fitted curve, alternative optimizers and baseline classifiers."""
