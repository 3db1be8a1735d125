"""The script of `job --test nccl`: its verdict, and the whole of it on CPUs."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from gpupools.workloads.job import all_reduce
from gpupools.workloads.job.all_reduce import bus_bandwidth, floor_from_links, verdict
from tests.support import tools
from tests.support.jobs import INFINIBAND_POOL, PrintedJob
from tests.support.nccl_logs import both, log, over_nvlink
from tests.support.stacks import config, write

DIRECT = "IB/0/GDRDMA"
THROUGH_NVIDIAS_PLUGIN = ["IBext/0(8)/GDRDMA", "IBext_v10/2/GDRDMA(PCI)", "NCCL RDMA Plugin v10/0/GDRDMA"]
THROUGH_RCCL = "IB/0/GDRDMA comm 0x55d0c0a1b2c0 nRanks 16"


def test_bus_bandwidth_counts_each_byte_out_and_back():
    assert bus_bandwidth(8 * 10**9, 0.05, 16) == pytest.approx(300)


@pytest.mark.parametrize(
    "route", [DIRECT, "IB/3(2)/GDRDMA/Shared", "SPCX/1/GDRDMA", THROUGH_RCCL, *THROUGH_NVIDIAS_PLUGIN]
)
@pytest.mark.parametrize(("bandwidth", "floor"), [(450, 300), (300, 300), (20, None)])
def test_infiniband_at_the_floor_passes(route, bandwidth, floor):
    passed, reason = verdict(both(route), bandwidth, floor)
    assert passed, reason


@pytest.mark.parametrize(
    ("text", "bandwidth", "floor", "words"),
    [
        (both("Socket/0"), 3, 300, "TCP on nccl-test-0, nccl-test-1. Bus bandwidth: 3.0 GB/s"),
        (both("Socket/0"), 3, None, "fell back to TCP"),
        (log("nccl-test-0", DIRECT) + log("nccl-test-1", "Socket/0/Shared"), 450, 300, "to TCP on nccl-test-1."),
        (both("IB/0 comm 0x55d0c0a1b2c0 nRanks 16"), 20, None, "GPUDirect RDMA is off on nccl-test-0, nccl-test-1."),
        (both(DIRECT), 299.9, 300, "A link or a GPU may be faulty"),
        (log("nccl-test-0", DIRECT) + log("nccl-test-1", "IB/0"), 90, 300, "GPUDirect RDMA is off on nccl-test-1."),
        ("a:1:1 [0] NCCL INFO Using network IB\n", 450, 300, "no connection"),
        ("", 450, None, "no connection"),
    ],
    ids=["tcp", "tcp-without-floor", "one-pod", "no-gpudirect-or-floor", "slow", "no-gpudirect", "unused", "no-log"],
)
def test_anything_else_fails_with_its_cause(text, bandwidth, floor, words):
    passed, reason = verdict(text, bandwidth, floor)
    assert not passed
    assert words in reason


def test_a_log_with_timestamps_is_read_too():
    stamped = "".join(f"[2026-01-02 10:20:30] {line}\n" for line in log("nccl-test-1", "Socket/0").splitlines())
    assert "TCP on nccl-test-1." in verdict(stamped, 3, 300)[1]


FAST, SLOW = ("InfiniBand", "400 Gb/sec (4X NDR)"), ("InfiniBand", "2.5 Gb/sec (1X SDR)")
ETHERNET = "Ethernet", "100 Gb/sec (2X HDR)"


def adapters_in(folder, ports):
    for index, (layer, rate) in enumerate(ports):
        (port := folder / f"mlx5_{index}/ports/1").mkdir(parents=True)
        (port / "link_layer").write_text(f"{layer}\n")
        (port / "rate").write_text(f"{rate}\n")
    return folder


@pytest.mark.parametrize(
    ("ports", "floor"), [([FAST] * 8 + [ETHERNET], 200), ([FAST] * 3 + [SLOW], 100), ([ETHERNET], None), ([], None)]
)
def test_a_size_without_a_figure_must_reach_half_of_what_its_links_carry(tmp_path, ports, floor):
    assert floor_from_links(adapters_in(tmp_path, ports)) == floor


@pytest.fixture
def as_first_rank(tmp_path, monkeypatch):
    """Runs the script's main function with this in place of the all-reduce, and returns its status."""

    def run(measure, *flags):
        monkeypatch.setattr(os, "environ", {"RANK": "0", "LOCAL_RANK": "0"})
        monkeypatch.setattr(sys, "argv", ["all_reduce.py", *flags])
        monkeypatch.setattr(all_reduce.tempfile, "tempdir", str(tmp_path))
        monkeypatch.setattr(all_reduce, "ADAPTERS", adapters_in(tmp_path, [FAST] * 8))
        monkeypatch.setattr(all_reduce, "measure", measure)
        return all_reduce.main()

    return run


def test_a_slow_pool_fails_without_a_floor_from_the_catalog(as_first_rank, capsys):
    assert as_first_rank(lambda *_: (20, both(THROUGH_RCCL))) == 1
    assert "under the floor of 200 GB/s" in capsys.readouterr().out


def failing_with(warning):
    def measure(backend, size, log_file):
        log_file.write_text(f"nccl-test-0:73:356 [0] net.cc:350 NCCL WARN {warning}\n")
        raise RuntimeError("NCCL error: invalid usage")

    return measure


@pytest.mark.parametrize("warning", ["Failed to initialize any NET plugin", "Error: network IB not found."])
def test_a_pod_that_cannot_start_infiniband_says_so_last(as_first_rank, capsys, warning):
    assert as_first_rank(failing_with(warning)) == 1
    assert capsys.readouterr().out.splitlines()[-1].startswith("FAILED: NCCL could not use InfiniBand on ")


def test_a_pod_without_a_working_channel_says_so_last(as_first_rank, capsys):
    assert as_first_rank(failing_with("MNNVL (cliqueSize 8) is available but not working on this system.")) == 1
    assert capsys.readouterr().out.splitlines()[-1].startswith("FAILED: NCCL could not use NVLink on ")


@pytest.mark.parametrize(
    ("logs", "bandwidth", "start"),
    [
        (over_nvlink("a") + over_nvlink("b"), 600, "PASSED: NVLink carried the all-reduce."),
        (over_nvlink("a") + over_nvlink("b"), 599, "FAILED: NVLink carried the all-reduce, but under the floor of 600"),
        (over_nvlink("a") + log("b", DIRECT), 900, "FAILED: NCCL used the network in place of NVLink on b."),
        ("a:73:356 [0] NCCL INFO Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM", 900, "FAILED: NCCL logged no connection"),
    ],
    ids=["passes", "slow", "network", "one node"],
)
def test_in_one_rack_nvlink_must_carry_everything(as_first_rank, capsys, logs, bandwidth, start):
    assert as_first_rank(lambda *_: (bandwidth, logs), "--rack-floor=600") == start.startswith("FAILED")
    assert capsys.readouterr().out.splitlines()[-1].startswith(start)


def test_another_error_is_not_blamed_on_infiniband(as_first_rank):
    with pytest.raises(RuntimeError, match="invalid usage"):
        as_first_rank(failing_with("Cuda failure 2 'out of memory'"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("route", "flags", "status", "words"),
    [
        (DIRECT, ["--floor=0"], 0, "PASSED: InfiniBand"),
        (DIRECT, [], 1, "FAILED: InfiniBand carried the all-reduce, but under the floor of 300"),
        ("Socket/0", ["--floor=0"], 1, "FAILED: NCCL fell back to TCP on nccl-test-1."),
    ],
    ids=["passes", "slow", "tcp"],
)
def test_the_printed_command_runs_as_two_pods_on_cpus(tmp_path, route, flags, status, words):
    """The all-reduce is real. PyTorch's CPU backend writes no NCCL log, so each pod is given one."""
    printed = PrintedJob(write(tmp_path, config({"ib": INFINIBAND_POOL})), "--test", "nccl")
    _, script, *floor = printed.container["args"]
    (tmp_path / "script.py").write_text(printed.read(script))
    torchrun = [tools.torchrun(), tmp_path / "script.py"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    here = {"PET_MASTER_ADDR": "127.0.0.1", "PET_MASTER_PORT": str(port), "PET_NPROC_PER_NODE": "1"}
    here |= {"PET_LOCAL_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}

    plain = {name: value for name, value in printed.env.items() if isinstance(value, str)}

    with ExitStack() as running:
        pods = []
        for rank, its_route in enumerate([DIRECT, route]):
            folder = tmp_path / str(rank)
            folder.mkdir()
            (folder / f"nccl-{rank}.log").write_text(log(f"nccl-test-{rank}", its_route))
            own = {"NODE_RANK": str(rank), "PET_NODE_RANK": str(rank), "TMPDIR": str(folder)}
            arguments = [*torchrun, *floor, *flags, "--backend=gloo", "--size-mib=1"]
            pod = subprocess.Popen(arguments, env=os.environ | plain | here | own, stdout=subprocess.PIPE, text=True)
            pods.append(running.enter_context(pod))
            running.callback(pod.terminate)
        outputs = [pod.communicate(timeout=300)[0] for pod in pods]

    assert [words in output for output in outputs] == [True, True], outputs
    assert [pod.returncode for pod in pods] == [status, status]
