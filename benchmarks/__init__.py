"""Speed against peers, measured side by side. Run `python -m benchmarks`."""
