"""Classification metrics: ranking curves, confusion matrices, calibration and thresholds."""
