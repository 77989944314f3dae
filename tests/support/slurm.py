"""A real one-node Slurm. It has no authentication, so it exists only inside namespaces of its own."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

PROGRAMS = ("slurmctld", "slurmd", "srun", "sbatch", "unshare", "nsenter", "ip", "hostname", "script")
# Each option of unshare and nsenter, and its file under /proc.
NAMESPACES = {"--net": "net", "--uts": "uts", "--mount": "mnt", "--pid": "pid_for_children"}
UNSHARE = ("unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc")
PATIENCE_SECONDS = 120

SETTINGS = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=n1 Default=YES State=UP
"""
# Slurm resolves no address while only loopback has one. Both ends of this link stay in the namespace.
NETWORK = """\
hostname localhost
ip link set lo up
ip link add near type veth peer name far
ip address add 192.0.2.1/32 dev near
ip link set near up
"""
# The namespace's first process. It ends when its input closes, even if the tests are killed,
# and the kernel then ends every other process in there. While it waits for cat, it reaps orphans.
FIRST_PROCESS = f"""{NETWORK}
slurmctld -D >&2 &
slurmd -D -N n1 >&2 &
echo started
cat >/dev/null
"""


def why_unavailable():
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        return f"needs Slurm and the namespace tools: no {', '.join(missing)}"
    if os.geteuid():
        return "needs root to start Slurm"
    trial = subprocess.run([*UNSHARE, "sh", "-ec", NETWORK], capture_output=True, text=True, check=False)
    return f"needs a private network namespace: {trial.stderr.strip()}" if trial.returncode else None


class Cluster:
    def __init__(self, folder, process):
        self.folder, self.process = folder, process

    def run(self, *command):
        """Runs on the cluster's login node."""
        spaces = Path(f"/proc/{self.process.pid}/ns")
        enter = [f"{option}={spaces / name}" for option, name in NAMESPACES.items()]
        return subprocess.run(
            ["nsenter", *enter, f"--wd={self.folder}", *map(str, command)],
            env=_environment(self.folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )

    def batch(self, *options):
        """Gives the final state of each of the job's tasks. `sbatch --wait` would look too seldom."""
        submitted = self.run("sbatch", "--parsable", *options)
        assert submitted.returncode == 0, submitted.stderr
        self.run("sh", "-c", "while squeue -h | grep -q .; do sleep 0.2; done")
        return self.run("squeue", "-h", "-tall", "-o%T", "-j", submitted.stdout.strip()).stdout.split()


def _environment(folder):
    """Without the settings of a real cluster that the tests may be running on."""
    foreign = ("SLURM", "SBATCH", "SRUN", "ENVIRONMENT")
    own = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return own | {"SLURM_CONF": str(folder / "slurm.conf")}


@contextmanager
def cluster(folder):
    (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder))
    log = folder / "daemons.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*UNSHARE, "sh", "-ec", FIRST_PROCESS],
            env=_environment(folder),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        assert process.stdout.readline() == b"started\n", log.read_text()
        started = Cluster(folder, process)
        ready = started.run("sh", "-c", "until sinfo -h -o %t | grep -qx idle; do sleep 0.2; done")
        assert ready.returncode == 0, ready.stderr + log.read_text()
        yield started
