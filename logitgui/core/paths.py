"""Directories of the bundled resources and documentation."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# These directories are inside the package in a wheel or executable, and beside it in a checkout.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
DOCS = _ROOT / "docs"
