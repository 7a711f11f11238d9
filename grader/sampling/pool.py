"""Sampling processes, started when first needed and kept. Each ends when the grader does."""

import os
import subprocess
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue

from grader import channel
from grader.sampling.jobs import SamplingJob, SamplingOutcome

_idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
_ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "RAYON")}


def run(job: SamplingJob) -> SamplingOutcome:
    worker = _take()
    assert worker.stdin and worker.stdout
    try:
        channel.send(worker.stdin, job.model_dump_json().encode())
        outcome = SamplingOutcome.model_validate_json(channel.receive(worker.stdout, sys.maxsize))
    except (EOFError, OSError) as error:
        worker.kill()
        raise ChildProcessError(f"The sampling process ended, with exit code {worker.wait()}.") from error
    _idle.put(worker)
    return outcome


def _take() -> subprocess.Popen[bytes]:
    with suppress(Empty):
        while (worker := _idle.get_nowait()).poll() is not None:
            pass
        return worker
    command = [sys.executable, "-P", "-m", "grader.sampling.worker"]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD
    )
