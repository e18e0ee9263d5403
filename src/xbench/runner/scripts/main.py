"""The process of one script, or of one session of pytest. It has the user's folder, input and output."""

import sys
from contextlib import ExitStack, suppress

from xbench.errors import UserError
from xbench.runner.scripts.mirror import enter
from xbench.runner.worker.parent import connect_to_parent
from xbench.scripts.messages import Finished, Order
from xbench.scripts.recorder import Recorder
from xbench.scripts.running import run_script
from xbench.scripts.standing_in import seed_generators, stand_in

# Never closed: what a script leaves to atexit and to destructors still needs its ttnn.
_until_exit = ExitStack()


def main() -> None:
    parent = connect_to_parent()
    order: Order = parent.recv()
    sys.path[:] = order.python_path or sys.path
    if order.mirror:
        enter(order.mirror)
    recorder = Recorder(order, parent.send)
    try:
        _until_exit.enter_context(stand_in(order, recorder))
    except UserError as error:
        parent.send(error)
        return
    seed_generators(order.seed)
    with suppress(KeyboardInterrupt):
        if order.script:
            status = run_script(order.script, order.args, recorder)
        else:
            from xbench.scripts.testing import run_tests

            status = run_tests(order, recorder)
        sys.stdout.flush()
        parent.send(Finished(status))


if __name__ == "__main__":
    main()
