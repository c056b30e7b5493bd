import multiprocessing
import os
import signal
import threading
import time
from operator import call, methodcaller

import pytest

from scorecard.compare.jobs import Jobs
from scorecard.engines.processes import CAN_FORK, ProcessPool, forked_map
from scorecard.errors import DataError, OutputError
from scorecard.report.plots.drawing import Plot
from scorecard.report.plots.renderer import PlotRenderer

forks = pytest.mark.skipif(not CAN_FORK, reason="only Linux forks")


@pytest.fixture(autouse=True)
def nothing_is_left_running():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


@forks
@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit, DataError])
def test_an_error_in_the_caller_does_not_wait_for_the_calls(error):
    start = time.monotonic()
    with pytest.raises(error), forked_map(time.sleep, 2, "sleeps") as each:
        next(each([0, 20, 20, 20]))
        raise error
    assert time.monotonic() - start < 10


@forks
def test_a_process_killed_halfway_through_its_answer_is_a_message():
    def cut_short(_):
        def send_a_part(pipe, data):
            os.write(pipe.fileno(), bytes(data)[: len(data) // 2])
            os.kill(os.getpid(), signal.SIGKILL)

        multiprocessing.connection.Connection._send = send_a_part
        return bytes(1000)

    with pytest.raises(OutputError, match="that answers died"), forked_map(cut_short, 2, "answers") as each:
        list(each(range(5)))


@forks
def test_an_error_in_a_call_keeps_its_kind_and_says_where_it_arose():
    def open_nothing(_):
        raise FileNotFoundError("no such table")

    with pytest.raises(FileNotFoundError, match="no such table") as caught, forked_map(open_nothing, 1, "") as each:
        list(each([1]))
    assert "in open_nothing" in caught.value.__notes__[0]


@forks
def test_a_result_that_does_not_pickle_is_an_error():
    with pytest.raises(TypeError, match="pickle"), forked_map(lambda _: threading.Lock(), 1, "") as each:
        list(each([1]))


@pytest.mark.parametrize("fork", sorted({CAN_FORK, False}))
def test_each_call_gets_its_own_answer_however_large(monkeypatch, fork):
    monkeypatch.setattr("scorecard.engines.processes.CAN_FORK", fork)
    texts = [letter * size for letter in "abcdefghij" for size in (1, 1_000_000)]
    pool = ProcessPool(call, 1, "shouts", at_once=2)
    answers = list(pool.map([str.upper] * len(texts), texts))
    pool.close(wait=True)
    assert answers == [text.upper() for text in texts]


def test_plots_are_drawn_where_no_process_can_be_forked(monkeypatch, tmp_path):
    monkeypatch.setattr("scorecard.engines.processes.CAN_FORK", False)
    with PlotRenderer() as renderer:
        renderer.save(tmp_path, {"grid": Plot(methodcaller("grid"))})
    assert (tmp_path / "plots" / "grid.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("fork", sorted({CAN_FORK, False}))
def test_jobs_come_back_in_order_from_processes_or_threads(monkeypatch, fork):
    monkeypatch.setattr("scorecard.compare.jobs.cores", lambda: 2)
    results = Jobs(lambda step: None, fork, rows=10_000).each("Job", lambda item: (item, os.getpid()), range(9))
    assert [item for item, _ in results] == list(range(9))
    assert {process != os.getpid() for _, process in results} == {fork}


@forks
def test_a_killed_process_is_told_of_without_waiting_for_the_others():
    start, work = time.monotonic(), [lambda: time.sleep(20), lambda: os.kill(os.getpid(), signal.SIGKILL)]
    with pytest.raises(OutputError, match="died"), forked_map(lambda place: work[place](), 2, "") as each:
        list(each([0, 1]))
    assert time.monotonic() - start < 10
