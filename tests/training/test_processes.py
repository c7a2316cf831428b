import os
import subprocess
import sysconfig
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import joblib
import psutil
import pytest
from mixstrength.training.processes import run_all

from tests.training.generated_results import generated_results

COMMAND = Path(sysconfig.get_path("scripts"), "mixstrength-train")
several_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="on one core the work stays in the process")


def eventually(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return met


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@several_cores
def test_outcomes_come_from_other_processes_in_the_order_of_the_jobs():
    def job(number):
        time.sleep(0.3 * (number == 0))
        return number, os.getpid()

    numbers, processes = zip(*run_all([partial(job, number) for number in range(5)], "jobs"), strict=True)
    assert numbers == (0, 1, 2, 3, 4)
    assert os.getpid() not in processes


def test_a_jobs_error_reaches_the_caller():
    with pytest.raises(ValueError, match="forty"):
        run_all([partial(int, "4"), partial(int, "forty")], "jobs")


@several_cores
@pytest.mark.parametrize(
    ("arguments", "stop", "busy_s"),
    [
        ("fit rha --out out --iterations 100000", "kill", 2),
        ("evaluate ggbfs --iterations 100000", "terminate", 0),
        ("reproduce rha --out out --budget paper", "terminate", 2),
        ("reproduce ggbfs --out out --budget paper", "kill", 0),
    ],
)
def test_a_killed_command_leaves_no_process(tmp_path, arguments, stop, busy_s):
    """With `busy_s` the workers are in the middle of a job, and without it they are still starting."""
    arguments = arguments.split()
    generated_results(120, studies=6, addition=arguments[1]).to_csv(tmp_path / "results.csv", index=False)
    command = psutil.Popen([COMMAND, *arguments, "--data", "results.csv"], cwd=tmp_path, stderr=subprocess.DEVNULL)
    family = {command}

    def working():
        assert command.poll() is None
        family.update(children := command.children(recursive=True))
        # Two of the children may only be keeping track of shared resources.
        return len(children) > 2 and max(child.cpu_times().user for child in children) >= busy_s

    try:
        assert eventually(working, 120)
        getattr(command, stop)()
        command.wait()
        assert eventually(lambda: not any(map(alive, family)), 30), [p.cmdline() for p in filter(alive, family)]
    finally:
        for process in filter(alive, family):
            process.kill()
