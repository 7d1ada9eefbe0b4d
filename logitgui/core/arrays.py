"""Array type aliases and the float64 machine epsilon."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.signedinteger[Any]]
type Bools = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
