"""A one-node Slurm cluster of the tests' own: real daemons, on loopback, with all their files in one folder."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.user import wait_until

DAEMONS = ("munged", "slurmctld", "slurmd")
SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin"
# Slurm ends a job by walking the process tree as root. In a namespace it can reach only what it started, and all of
# that ends with the cluster. The shell is there to reap orphans.
CONFINED = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", '"$@" & wait', "sh")
CONFIG = """\
ClusterName=tests
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
KillWait=5
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=n1 Default=YES State=UP
"""


def why_unavailable():
    if not all(shutil.which(daemon, path=SEARCH_PATH) for daemon in DAEMONS):
        return "needs Slurm: apt-get install slurm-wlm munge"
    if os.geteuid() != 0 or subprocess.run([*CONFINED, "true"], capture_output=True).returncode:
        return "starting Slurm needs root, and the right to make a PID namespace"
    return None


@contextmanager
def cluster():
    """Gives the path to put in SLURM_CONF."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        folder.chmod(0o755)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(secrets.token_bytes(128))
        config = folder / "slurm.conf"
        config.write_text(CONFIG.format(folder=folder, controller_port=_free_port(), node_port=_free_port()))
        env = os.environ | {"SLURM_CONF": str(config), "PATH": SEARCH_PATH}

        log = stack.enter_context((folder / "daemons.log").open("w"))

        def start(*command):
            stack.callback(_end, subprocess.Popen(command, env=env, stdout=log, stderr=log, stdin=subprocess.DEVNULL))

        def ask(*command):
            return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.sock", *files)
        wait_until((folder / "munge.sock").exists, 30)
        start("slurmctld", "-D")
        start(*CONFINED, "slurmd", "-D", "-N", "n1")
        wait_until(lambda: ask("sinfo", "-h", "-o", "%T") == "idle", 60)
        try:
            yield config
        finally:
            ask("scancel", "--partition=main")
            wait_until(lambda: not ask("squeue", "-h"), 30)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _end(daemon):
    daemon.kill()  # slurmd can outlive SIGTERM by minutes, and no state is worth keeping
    daemon.wait()
