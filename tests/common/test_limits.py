import os
import sys

import pytest

from perceptron._common import limits
from perceptron._common.memory import check_memory
from perceptron._common.threads import thread_count

GIB = 2**30
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
CONTAINERS = {
    "version 2": {"self": "0::/\n", "memory.max": GIB, "cpu.max": "250000 100000\n"},
    "version 2, limited from above": {
        "self": "0::/pod/job:1\n",
        "pod/memory.max": GIB,
        "pod/cpu.max": "300000 100000",
        "pod/job:1/memory.max": "max\n",
        "pod/job:1/cpu.max": "max 100000",
    },
    "version 1, with the host's paths": {
        "self": "5:memory:/docker/a1\n4:cpu,cpuacct:/docker/a1\n3:cpuset:/\n0::/\n",
        "memory/memory.limit_in_bytes": GIB,
        "cpu/cpu.cfs_quota_us": 150000,
        "cpu/cpu.cfs_period_us": 50000,
    },
}
HOSTS = {
    "no groups": {},
    "version 1": {
        "self": "5:memory:/\n4:cpu:/\n",
        "memory/memory.limit_in_bytes": 2**63 - 4096,
        "cpu/cpu.cfs_quota_us": -1,
        "cpu/cpu.cfs_period_us": 100000,
    },
}


@pytest.fixture
def machine(request, tmp_path, monkeypatch):
    """64 CPUs and 16 GiB, under the given files."""
    for name, content in request.param.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(content))
    monkeypatch.setattr(limits, "MEMBERSHIP", str(tmp_path / "self"))
    monkeypatch.setattr(limits, "GROUPS", str(tmp_path))
    monkeypatch.setattr(limits, "_limits", limits._limits.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr(os, "sysconf", lambda _: 2**17)


@pytest.mark.parametrize("machine", CONTAINERS.values(), ids=CONTAINERS, indirect=True)
def test_a_container_has_its_own_limits(machine):
    assert (thread_count(-1), thread_count(-2)) == (3, 2)
    check_memory(GIB, "a job")
    with pytest.raises(MemoryError, match=r"needs 2\.0 GiB.* has 1\.0 GiB"):
        check_memory(2 * GIB, "a job")


@pytest.mark.parametrize("machine", HOSTS.values(), ids=HOSTS, indirect=True)
def test_without_limits_the_whole_machine_is_used(machine):
    assert (limits.usable_cpus(), limits.usable_memory()) == (64, 16 * GIB)
