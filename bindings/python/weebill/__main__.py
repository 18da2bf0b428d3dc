"""The `weebill` command.

It runs in this process, and measures that process's memory and time. So importing the package
must not import NumPy, which starts threads and takes more memory than most models.
"""

import signal
import sys

from . import _core


def main() -> int:
    """Runs the command line, and returns its exit status."""
    # Python would put off Ctrl-C until the command ends, and ignore a closed pipe.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
