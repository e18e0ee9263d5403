"""usage: tether.py PARENT_PID COMMAND...

Becomes COMMAND, which Linux then kills as soon as the parent ends, however it ends.
"""

import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    parent, *command = sys.argv[1:]
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != int(parent):
        sys.exit("xbench's worker ended before its simulator started")
    os.execvp(command[0], command)
