"""Start logitgui from a checkout."""

import sys

from logitgui.cli import main

if __name__ == "__main__":
    sys.exit(main())
