"""The Performance page: how well the model predicts, and the threshold."""
