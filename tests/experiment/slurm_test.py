"""submit, on a real one-node Slurm that this test starts on ports of its own and then stops.

It needs root, and Debian's slurm-wlm and munge.
"""

import os
import shutil
import socket
import subprocess
import time
import unittest
from collections.abc import Callable

from bench import Bench

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@unittest.skipUnless(os.geteuid() == 0 and shutil.which("slurmctld"), "It needs root and Slurm.")
class SlurmTest(Bench):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        folder = cls.folder / "slurm"
        folder.mkdir()
        host = socket.gethostname().split(".")[0]
        settings = CONFIGURATION.format(host=host, folder=folder, ports=[free_port(), free_port()])
        (folder / "slurm.conf").write_text(settings)
        cls.environment["SLURM_CONF"] = str(folder / "slurm.conf")
        (folder / "key").write_bytes(os.urandom(64))
        files = {
            "socket": "munge.socket",
            "key-file": "key",
            "pid-file": "pid",
            "seed-file": "seed",
        }
        cls.serve("munged", "-F", "--force", *(f"--{k}={folder / v}" for k, v in files.items()))
        cls.wait_until((folder / "munge.socket").exists)
        cls.serve("slurmctld", "-D")
        cls.serve("slurmd", "-D")
        cls.wait_until(lambda: cls.slurm("sinfo", "-ho", "%t") == "idle")

    @classmethod
    def serve(cls, *command: str) -> None:
        process = subprocess.Popen(command, env=cls.environment, stderr=subprocess.DEVNULL)
        cls.addClassCleanup(process.wait)
        cls.addClassCleanup(process.terminate)

    @classmethod
    def slurm(cls, *command: str) -> str:
        done = subprocess.run(command, env=cls.environment, capture_output=True, text=True)
        return (done.stdout + done.stderr).strip()

    @staticmethod
    def wait_until(holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 300
        while not holds():
            assert time.monotonic() < deadline, "Slurm took too long."
            time.sleep(0.3)

    def test_an_array_and_its_merge_give_the_undisturbed_run(self) -> None:
        options = ("--threads", 2, "--instruction", 'It\'s $HOME; `id` "x": ', "--system", "")
        self.cebag(*self.evaluation(self.folder / "here.cebag", *options))
        out = self.folder / "50%a 'of' $(it).cebag"
        jobs = self.cebag("submit", *self.evaluation(out, *options)[1:], "--shards", 4)
        waiting = self.slurm("squeue", "-ho", "%E", "-j", jobs["merge_job"])
        self.assertIn(f"afterok:{jobs['array_job']}", waiting)
        self.wait_until(lambda: not self.slurm("squeue", "-h"))
        logs = sorted(out.with_name(out.name + ".shards").glob("*.log"))
        self.assertEqual([log.stem for log in logs], ["0", "1", "2", "3", "merge"])
        self.assertTrue(out.exists(), [log.read_text() for log in logs])
        self.assert_same_cases(out, self.export(self.folder / "here.cebag"))

    def test_what_cannot_run_is_refused_before_it_queues(self) -> None:
        submit = ("submit", "--shards", 2)
        out = self.folder / "never.cebag"
        self.assertIn(
            "absent", self.refusal(*submit, *self.evaluation(out, "--model", "absent")[1:])
        )
        errors = self.refusal(*submit, *self.evaluation(out)[1:], "--sbatch=--partition=absent")
        self.assertIn("Slurm refused the job", errors)
        self.assertEqual(self.slurm("squeue", "-h"), "")


if __name__ == "__main__":
    unittest.main()
