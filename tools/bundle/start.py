"""The executable's entry point."""

import contextlib
import locale
import os
import sys

from logitgui.cli import main

# python coerces the C locale to C.UTF-8 (PEP 538), but the base executable does not, and Qt then warns.
if sys.platform == "linux" and locale.setlocale(locale.LC_CTYPE) == "C" and not os.environ.get("LC_ALL"):
    with contextlib.suppress(locale.Error):
        os.environ["LC_CTYPE"] = locale.setlocale(locale.LC_CTYPE, "C.UTF-8")

sys.exit(main())
