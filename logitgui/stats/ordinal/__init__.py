"""The cumulative-link model for ordered classes: P(y <= k) = F(cutpoint_k - slopes . x).

A positive slope means higher classes, as in R's `ordinal::clm` and `MASS::polr`. `fitting.fit_ordinal`
returns a `model.OrdinalFit`, which the functions of `inference.intervals` accept like any other fit.
`proportional_odds` tests the assumption that all cutpoints share the slopes.
"""
