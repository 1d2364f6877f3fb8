"""Open MPI on loopback, and devices that wait instead of computing."""

import json
import shutil

import pytest


class WaitingDevices:
    """Gives `cltune` the stand-in worker, and a problem whose best config is A=3, B=3."""

    def __init__(self, cltune, repository):
        self.cltune = cltune
        self.log = cltune.folder / "jobs.log"
        self.gate = cltune.folder / "gate"
        self.log.touch()
        cltune.env["CLTUNE_WORKER"] = str(repository / "tests/bench/waiting_worker.py")
        problem = {
            "source": "wait.cl",
            "parameters": {"A": [1, 2, 3, 4, 5, 6], "B": [1, 2, 3, 4, 5]},
            "buffers": {"out": {"role": "output", "type": "i32", "shape": 1}},
            "launches": {"kernel": "wait", "global": 1, "arguments": ["out"]},
            "reference": "baseline",
        }
        (cltune.folder / "wait.cl").write_text("kernel void wait(global int* out) {}\n")
        (cltune.folder / "wait.json").write_text(json.dumps(problem))
        self.sweep = ["sweep", "wait.json", "--strategy=exhaustive", "--meter=none"]
        self.size = 30

    def offer(self, *devices, seconds=0.02, gate_after=None):
        """Each is a name, for a GPU of its own, or what the stand-in takes."""
        listed = [
            {"name": "Twin", "hardware": f"card-{i}"}
            | ({"name": each} if isinstance(each, str) else each)
            for i, each in enumerate(devices)
        ]
        settings = {"devices": listed, "seconds": seconds, "log": str(self.log)}
        if gate_after is not None:
            settings |= {"gate": str(self.gate), "gate_after": gate_after}
        self.cltune.env["WAITING"] = json.dumps(settings)

    def jobs(self, kind=None):
        # The last line may be half written.
        entries = map(json.loads, self.log.read_text().split("\n")[:-1])
        return [entry for entry in entries if kind in (None, entry["kind"])]

    def overlaps(self):
        """The sets of devices on which two jobs ran at once."""
        jobs = self.jobs()
        return {
            frozenset([one["device"], other["device"]])
            for i, one in enumerate(jobs)
            for other in jobs[:i]
            if one["start"] < other["end"] and other["start"] < one["end"]
        }

    def check_resumption(self, query, resume):
        """After a sweep was stopped at the gate: nothing is lost, and nothing is done twice."""
        finished = [job["configs"][0] for job in self.jobs("trial")]
        stored = [json.loads(config) for (config,) in query("SELECT config FROM trials")]
        assert 0 < len(stored) < self.size
        assert sorted(map(str, stored)) == sorted(map(str, finished))
        self.gate.touch()
        [result] = resume()
        assert (result["counts"]["reused"], result["config"]) == (len(stored), {"A": 3, "B": 3})
        tried = [str(job["configs"]) for job in self.jobs("trial")]
        assert len(tried) == len(set(tried)) == self.size

    def wait_at_gate(self, query, wait_until, count):
        """Until `count` trials or more are done, all are stored, and no more come."""
        seen = []

        def is_still():
            seen.append(len(self.jobs()))
            return (
                seen[-1] >= count and seen[-6:] == [query("SELECT count(*) FROM trials")[0][0]] * 6
            )

        wait_until(is_still)


@pytest.fixture
def waiting(cltune, repository):
    return WaitingDevices(cltune, repository)


@pytest.fixture
def mpirun(cltune, build):
    """Called with a number of ranks, it puts mpirun before the next commands."""
    if not shutil.which("mpirun") or not (build / "cltune-mpi.so").exists():
        pytest.skip("Open MPI is not installed")
    cltune.env |= {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        # Over sockets, as between nodes, and with no search for faster networks.
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,tcp",
        "OMPI_MCA_btl_tcp_if_include": "lo",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }

    def use(ranks, *flags):
        cltune.prefix = ["mpirun", *flags, "-n", str(ranks)]

    return use
