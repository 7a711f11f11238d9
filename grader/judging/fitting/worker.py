"""A process that samples tapes with nutpie. It runs no student code.

It is a process of its own because nutpie calls back into Python for every gradient, and would
wait for the interpreter's lock behind the grader's other threads.
"""

import os
import sys
import time
import warnings

import numpy as np

from grader.judging.fitting.jobs import Job, Outcome
from grader.judging.fitting.summaries import summarise
from grader.maths.function import Function
from grader.sandbox import channel

_PARENT = os.getppid()


def sample(job: Job) -> Outcome:
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    settings, size, density = job.settings, job.tape.inputs, Function(job.tape, job.terms)
    model = from_pyfunc(
        size,
        density.total_with_gradient,
        lambda *_: lambda point: {"inputs": point},
        [np.dtype(float)],
        [(size,)],
        ["inputs"],
        make_initial_point_fn=lambda seed: job.starts[seed % len(job.starts)].copy(),
    )
    sampler = nutpie.sample(
        model,
        **settings.model_dump(exclude={"seconds"}),
        cores=1,
        save_warmup=False,
        progress_bar=False,
        blocking=False,
    )
    deadline = time.process_time() + settings.seconds
    while time.process_time() < deadline and os.getppid() == _PARENT:
        try:
            trace = sampler.wait(timeout=1)
        except TimeoutError:
            continue
        except RuntimeError as error:
            return Outcome(problem=f"The sampler stopped: {error}"[:300])
        divergences = int(trace.sample_stats["diverging"].sum())
        return Outcome(fit=summarise(job, trace.posterior["inputs"].to_numpy(), divergences))
    sampler.cancel()
    return Outcome(problem=f"Sampling was stopped after {settings.seconds:g} seconds.")


def main() -> None:
    warnings.simplefilter("ignore")
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the replies
    try:
        while True:
            job = Job.model_validate_json(channel.receive(requests, sys.maxsize))
            channel.send(replies, sample(job).model_dump_json().encode())
    except (EOFError, BrokenPipeError, KeyboardInterrupt):
        os._exit(0)


if __name__ == "__main__":
    main()
