"""The shipped experiments' host files, as modules."""

from xbench.experiment.host import load_host
from xbench.experiment.workspace import BUNDLED


def shipped_host(experiment):
    return load_host(BUNDLED / "kernels" / experiment / "host.py")
