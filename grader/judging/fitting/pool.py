"""Sampling processes, started when first needed and kept. Each ends when the grader does."""

import os
import subprocess
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue

from grader.judging.fitting.jobs import Job, Outcome
from grader.sandbox import channel
from grader.sandbox.errors import SandboxFault

_idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
_ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "RAYON")}


def run(job: Job) -> Outcome:
    worker = _take()
    assert worker.stdin and worker.stdout
    try:
        channel.send(worker.stdin, job.model_dump_json().encode())
        outcome = Outcome.model_validate_json(channel.receive(worker.stdout, sys.maxsize))
    except (EOFError, OSError) as error:
        worker.kill()
        raise SandboxFault(f"The sampling process ended, with exit code {worker.wait()}.") from error
    _idle.put(worker)
    return outcome


def _take() -> subprocess.Popen[bytes]:
    with suppress(Empty):
        while (worker := _idle.get_nowait()).poll() is not None:
            pass
        return worker
    command = [sys.executable, "-P", "-m", "grader.judging.fitting.worker"]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD
    )
