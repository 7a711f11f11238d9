"""A process that samples tapes with nutpie. It runs no student code.

It is a process of its own because nutpie calls back into Python for every gradient, and would
wait for the interpreter's lock behind the grader's other threads.
"""

import inspect
import os
import sys
import time
import warnings
from contextlib import suppress

import numpy as np

from grader import channel
from grader.model.function import Function
from grader.sampling.jobs import SamplingJob, SamplingOutcome
from grader.sampling.summaries import summarise

_PARENT = os.getppid()
_SPOT_CHECKS = 500
# A low-rank mass matrix follows the ridges where means trade off against each other. With nutpie's own
# cutoff of 2 it also follows noise, and a model with hundreds of parameters then diverges throughout.
_LOW_RANK = {"mass_matrix_eigval_cutoff": 10, "mass_matrix_gamma": 1e-3, "maxdepth": 8}


def sample(job: SamplingJob) -> SamplingOutcome:
    deadline, checked = time.process_time() + job.settings.seconds, Function(job.tape, job.terms)
    try:
        with suppress(RuntimeError):
            # Guards only cut regions out of a density. If no draw lies in one, they made no difference.
            quick = job.model_copy(update={"tape": job.tape.without_parameter_checks()})
            inputs, divergences = _draws(job, Function(quick.tape, job.terms), deadline)
            flat = inputs.reshape(-1, job.tape.inputs)
            if np.isfinite(checked(flat[:: 1 + len(flat) // _SPOT_CHECKS])).all():
                return SamplingOutcome(fit=summarise(quick, inputs, divergences))
        return SamplingOutcome(fit=summarise(job, *_draws(job, checked, deadline)))
    except RuntimeError as error:
        return SamplingOutcome(problem=f"The sampler stopped: {error}"[:300])
    except TimeoutError:
        return SamplingOutcome(problem=f"Sampling was stopped after {job.settings.seconds:g} seconds.")


def _draws(job: SamplingJob, density: Function, deadline: float) -> tuple[np.ndarray, int]:
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    size, options = job.tape.inputs, job.settings.model_dump(exclude={"seconds"})
    model = from_pyfunc(
        size,
        density.total_with_gradient,
        lambda *_: lambda point: {"inputs": point},
        [np.dtype(float)],
        [(size,)],
        ["inputs"],
        make_initial_point_fn=lambda seed: job.starts[seed % len(job.starts)].copy(),
    )
    # The nutpie that Python 3.11 gets has another word for this.
    renamed = "adaptation" in inspect.signature(nutpie.sample).parameters
    options |= _LOW_RANK
    options |= {"adaptation": "low_rank"} if renamed else {"low_rank_modified_mass_matrix": True}
    sampler = nutpie.sample(model, **options, cores=1, save_warmup=False, progress_bar=False, blocking=False)
    while time.process_time() < deadline and os.getppid() == _PARENT:
        with suppress(TimeoutError):
            trace = sampler.wait(timeout=1)
            return trace.posterior["inputs"].to_numpy(), int(trace.sample_stats["diverging"].sum())
    sampler.cancel()
    raise TimeoutError


def main() -> None:
    warnings.simplefilter("ignore")
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the replies
    try:
        while True:
            job = SamplingJob.model_validate_json(channel.receive(requests, sys.maxsize))
            channel.send(replies, sample(job).model_dump_json().encode())
    except (EOFError, BrokenPipeError, KeyboardInterrupt):
        os._exit(0)


if __name__ == "__main__":
    main()
