"""Workers as threads of one process, with little patience."""

import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.distributed as dist

from ludo_env import LudoError
from ludo_train.workers import connection, helpers, meeting
from ludo_train.workers.connection import WorkerLostError

pytestmark = [pytest.mark.slow, pytest.mark.gloo]

SILENCE = 1.2


@pytest.fixture
def together(monkeypatch):
    """Runs a function in each of some workers, and returns what each gave or raised."""
    monkeypatch.setattr(connection, "SILENT_SECONDS", SILENCE)
    monkeypatch.setattr(connection, "BEAT_SECONDS", 0.1)
    store = dist.HashStore()

    def run(work, size=3):
        def worker(rank):
            time.sleep(0.05 * (rank == 0))  # the others first find what the last meeting left
            with meeting.joined(store, rank, size, lambda: time.sleep(0.005)) as group:
                return work(group)

        with ThreadPoolExecutor(size) as pool:
            futures = [pool.submit(worker, rank) for rank in range(size)]
        return [future.exception() or future.result() for future in futures]

    return run


def test_one_store_serves_one_group_after_another(together):
    for size in (3, 2, 3):
        found = together(lambda group: group.gather_json("x" * group.rank), size)
        assert found == [["", "x", "xx"][:size]] * size


def test_a_strided_tensor_follows_the_leader(together):
    def work(group):
        memory = torch.full((2, 3), float(group.rank))
        group.follow(memory[:, 1])
        return memory[1].tolist()

    assert together(work) == [[0, 0, 0], [1, 0, 1], [2, 0, 2]]


def test_a_busy_worker_is_waited_for_beyond_the_limit(together):
    def work(group):
        if group.rank == 0:
            time.sleep(1.2 * SILENCE)
        return group.totals(1, group.rank)

    assert together(work) == [[3, 3]] * 3


def test_the_others_learn_why_a_worker_stopped(together):
    def work(group):
        time.sleep(0.3 * (group.rank == 2))  # it hears of it between two exchanges
        return group.totals(1 / (group.rank - 1))

    first, own, last = together(work)
    assert isinstance(own, ZeroDivisionError)
    assert str(first) == str(last)
    assert str(first).startswith("worker 1 stopped: ZeroDivisionError: division by zero (")


def test_a_silent_worker_is_lost(together):
    def work(group):
        if group.rank:
            with group._connection._lock:  # as if its machine had stopped
                noticed.wait(30)
            return None
        try:
            return group.totals(1)
        finally:
            noticed.set()

    noticed = threading.Event()
    error = together(work, 2)[0]
    assert isinstance(error, WorkerLostError)
    assert str(error).startswith("a worker cannot be reached, so its link is down")


def test_a_wrong_interface_is_named(together, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "nope0")
    for error in together(lambda group: None, 2):
        assert "GLOO_SOCKET_IFNAME is nope0" in str(error)


def test_a_worker_takes_its_place_from_torchruns_variables(monkeypatch):
    variables = {"RANK": "0", "WORLD_SIZE": "1", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with meeting.launched() as group:
        assert group.gather_json("here") == ["here"]
        assert group._connection is not None

    monkeypatch.delenv("MASTER_PORT")
    with pytest.raises(LudoError, match=r"cannot reach the other workers .*MASTER_PORT"):
        meeting.launched().__enter__()


def test_a_helper_whose_leader_died_at_start_up_waits_for_nobody(monkeypatch):
    monkeypatch.setattr(helpers, "own_pipes", lambda: (io.BytesIO(), io.BytesIO()))
    with pytest.raises(WorkerLostError, match="the leader has gone"):
        helpers.helping(port=0, rank=1, size=2).__enter__()
