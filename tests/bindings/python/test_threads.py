"""The GIL, cancelling and Ctrl-C. A run here goes on until something stops it."""

import signal
import subprocess
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import weebill
from support import python_models as models
from support.compare import assert_equal
from support.litert import random_array

FOR_EVER = {"steps": 2**62}


def count_to(executor, steps):
    return executor.run([steps]).popitem()[1]


def test_another_thread_finds_it_busy_and_can_cancel():
    # The timeout ends the test if the run keeps the GIL.
    executor = weebill.Model(models.counter()).executor(timeout=60)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(executor.run, FOR_EVER)
        with pytest.raises(weebill.BusyError):
            while not running.done():
                executor.memory_usage()  # It keeps the GIL, so cannot make the run fail.
                time.sleep(0.001)
        for call in (executor.run, executor.save_state, lambda: executor.set_input(0, 1)):
            with pytest.raises(weebill.BusyError):
                call()
        executor.trim()
        while not running.done():
            executor.cancel()
            time.sleep(0.001)
        assert isinstance(running.exception(), weebill.CancelledError)
    executor.cancel()
    assert count_to(executor, 3) == 3


def test_timeout():
    with pytest.raises(TimeoutError):
        weebill.Model(models.counter()).executor(timeout=0.01).run(FOR_EVER)
    assert count_to(weebill.Model(models.counter()).executor(timeout=float("inf")), 3) == 3


def test_no_thread_gets_the_result_of_another(rng):
    model = weebill.Model(models.FASHION)
    shared = model.executor()
    images = [random_array(rng, (count, 28, 28, 1)) for count in (1, 2, 3, 4)]

    def work(image):
        expected = model.executor(threads=2).run([image])["scores"]
        for _ in range(20):
            while True:
                try:
                    assert_equal(shared.run([image[..., ::-1].copy()])["scores"], expected)
                    break
                except weebill.BusyError:
                    time.sleep(0.0001)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, images))


def run_script(python, tmp_path, body):
    (tmp_path / "counter.onnx").write_bytes(models.counter())
    prologue = """
        import os, signal, threading, time, weebill
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = weebill.Model("counter.onnx")
        executor = model.executor(timeout=60)

        def interrupt_the_run():
            while True:
                time.sleep(0.05)
                try:
                    executor.memory_usage()
                except weebill.BusyError:
                    os.kill(os.getpid(), signal.SIGINT)
                    time.sleep(0.2)

        executor.run([1])
        threading.Thread(target=interrupt_the_run, daemon=True).start()
    """
    script = textwrap.dedent(prologue) + textwrap.dedent(body)
    return subprocess.run([*python, "-c", script], capture_output=True, text=True, timeout=120)


def test_ctrl_c_stops_a_run(python, tmp_path):
    result = run_script(python, tmp_path, "executor.run([2**62])")
    assert result.returncode == -signal.SIGINT
    assert result.stderr.endswith("KeyboardInterrupt\n") and "TimedOut" not in result.stderr


def test_a_handler_that_raises_nothing_lets_the_run_go_on(python, tmp_path):
    body = """
        calls = []

        def handler(*_):
            calls.append(None)
            if len(calls) == 2:
                executor.cancel()

        signal.signal(signal.SIGINT, handler)
        try:
            executor.run([2**62])
        except weebill.CancelledError:
            print(len(calls))
    """
    assert run_script(python, tmp_path, body).stdout == "2\n"


def test_a_forked_child_runs_without_its_parents_workers(python, tmp_path):
    body = f"""
        import numpy as np

        threaded = weebill.Model({str(models.FASHION)!r}).executor(threads=2, timeout=60)
        expected = threaded.run([np.ones((64, 28, 28, 1), np.float32)])["scores"]
        if os.fork() == 0:
            os._exit(7 if (threaded.run()["scores"] == expected).all() else 1)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run_script(python, tmp_path, body).stdout == "7\n"


def test_python_exits_while_daemon_threads_run(python, tmp_path):
    body = """
        def work(own):
            while True:
                own.run([100])

        for _ in range(3):
            threading.Thread(target=work, args=[model.executor()], daemon=True).start()
        time.sleep(0.05)
    """
    result = run_script(python, tmp_path, body)
    assert (result.returncode, result.stderr) == (0, "")
