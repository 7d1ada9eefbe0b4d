"""The drag handle of a line: a two-headed arrow, since a dot would look like a data point."""

import numpy as np

_STROKES = ((0, -11), (0, 11)), ((-4, -6), (0, -11), (4, -6)), ((-4, 6), (0, 11), (4, 6))

# In pixels along the line and across it, 2 x vertices, with a gap after each stroke.
DRAG_HANDLE = np.array([vertex for stroke in _STROKES for vertex in (*stroke, (np.nan, np.nan))]).T
