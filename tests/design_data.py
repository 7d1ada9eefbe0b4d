"""A seeded stratified cluster sample, for the tests of study designs."""

import numpy as np

from tests.tables import generate_patients


def generate_survey():
    """Return 300 patients from 3 regions of 12 sites each. Site labels repeat in every region."""
    frame, rng = generate_patients(), np.random.default_rng(7)
    clinic = rng.integers(0, 36, len(frame))
    latent = 0.05 * (frame.age - 50) + frame.smoke + rng.normal(0, 1, 36)[clinic] + rng.logistic(size=300)
    return frame.assign(
        ill=(latent > 0.5).astype(int),
        grade=np.digitize(latent, [-0.5, 1.2]),
        clinic=clinic,
        region=np.array(["a", "b", "c"])[clinic // 12],
        site=clinic % 12,
        wt=rng.uniform(50, 900, len(frame)).round(1),
        count=rng.integers(1, 4, len(frame)),
        prior=rng.normal(0, 0.7, len(frame)).round(2),
    )
