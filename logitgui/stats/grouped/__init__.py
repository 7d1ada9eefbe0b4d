"""Logit models whose likelihood is a product over groups of rows: matched sets and a random intercept."""
