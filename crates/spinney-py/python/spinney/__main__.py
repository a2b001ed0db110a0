"""The command line of the `spinney` program, with Python scene builders."""

import signal
import sys

from . import _native

if __name__ == "__main__":
    # Ctrl-C ends the process at once, as it does the program: a build may be killed at any moment.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Standard output is for results, such as --json, so what scripts print goes to the other.
    sys.stdout = sys.stderr
    sys.exit(_native.main(["spinney", *sys.argv[1:]]))
