"""Checks on a student's functions of fits and data. They run on reference draws, so that a slip in
a model is not charged again here."""

import numpy as np

from grader.checks.arguments import call, is_random
from grader.checks.features import NAMES, features
from grader.checks.marks import CheckContext, Mark, failed_to_run
from grader.compare.differences import listing
from grader.course.checks import Analysis
from grader.course.key import Case, Expectation, Output

Outputs = dict[str, Output]
_ERRORS = 6  # hundreds of features are compared, and a right answer must pass them all
_SLACK = 0.05  # of a column's sd: right ways to resample draws differ by a little


class Mismatch(Exception):
    def __init__(self, message: str, value: str = "", target: str = "", tolerance: str = "") -> None:
        self.mark = Mark("failed", message, value=value, target=target, tolerance=tolerance)


def analysis(check: Analysis, context: CheckContext) -> Mark:
    marks = []
    for case in context.task.expected_values.cases[check.label]:
        request = call(check, case, context.task)
        reply = context.conversation.ask(request)
        if reply.failure:
            return failed_to_run(reply.failure, reply.location)
        try:
            if len(reply.outputs) != request.times:
                raise Mismatch("returned nothing.")
            calls = [_aligned(outputs, case.expected) for outputs in reply.outputs]
            context.outputs.setdefault(check.function, calls[0])
            marks.append(
                _by_distribution(calls, case, check) if is_random(check) else _exactly(calls[0], case, check)
            )
        except Mismatch as mismatch:
            mark = mismatch.mark
            mark.message, mark.location = f"{check.function} {mark.message}", reply.location
            mark.mistake = f"{check.function} gives the wrong result"
            if case.altered:
                mark.message = f"It is right on the usual inputs, but on others {mark.message}"
                mark.hint = (
                    f"{check.hint} Compute it from the function's own arguments, all draws included.".strip()
                )
            return mark
    return marks[0]


def _part(key: str) -> str:
    return f" in {key!r}" if key else ""


def _aligned(found: Outputs, expected: Outputs) -> Outputs:
    """The expected parts, each in the expected shape and order. Extra columns are no fault."""
    single = found.get("")
    if single and single.labels and single.values is not None and "" not in expected:  # a Series for a dict
        found = {
            label: Output(values=value)
            for label, value in zip(single.labels, single.values.reshape(-1, 1), strict=False)
        }
    elif "" in expected and single is None:
        found = {"": _stacked(found, expected[""])}
    if missing := [key for key in expected if key not in found]:
        got = "a single array" if "" in found else f"the parts {listing(list(found))}"
        raise Mismatch(f"returns {got}, and lacks {listing(missing)}.")
    return {key: _in_order(found[key], expected[key], key) for key in expected}


def _stacked(found: Outputs, expected: Output) -> Output:
    """A dict for a Series, or a frame for a matrix."""
    parts = [part.values for part in found.values() if part.values is not None]
    if not parts or len(parts) != len(found) or len({part.shape for part in parts}) > 1:
        raise Mismatch(f"returns the parts {listing(list(found))}, where one array was asked for.")
    table = np.stack(parts, axis=-1)
    if (
        expected.values is not None
        and table.shape != expected.values.shape
        and table.T.shape == expected.values.shape
    ):
        table = table.T
    return Output(values=table, labels=list(found) if table.ndim == 1 else None)


def _in_order(found: Output, expected: Output, key: str) -> Output:
    if (found.values is None) != (expected.values is None):
        raise Mismatch(
            f"returns the wrong kind of thing{_part(key)}: it should be "
            f"{'text' if expected.text else 'numbers'}."
        )
    if found.labels and expected.labels and sorted(found.labels) == sorted(expected.labels):
        order = np.argsort(found.labels, kind="stable")[
            np.argsort(np.argsort(expected.labels, kind="stable"))
        ]
        if found.values is not None and found.values.shape[:1] == order.shape:
            return Output(values=found.values[order], labels=expected.labels)
        if found.text and len(found.text) == order.size:
            return Output(text=[found.text[row] for row in order], labels=expected.labels)
    return found


def _shaped(output: Output, shape: tuple[int, ...], key: str) -> np.ndarray:
    assert output.values is not None
    if output.values.squeeze().shape != tuple(size for size in shape if size != 1):
        found = output.values.shape
        raise Mismatch(
            f"returns shape {found}{_part(key)}, and should return {shape}.", str(found), str(shape)
        )
    return output.values.reshape(shape).astype(float)


def _shown(values: np.ndarray) -> str:
    return ", ".join(f"{value:.4g}" for value in values.ravel()[:4]) + ", …" * (values.size > 4)


def _exactly(found: Outputs, case: Case, check: Analysis) -> Mark:
    mark = Mark("passed")
    for key, expected in reversed(case.expected.items()):
        if expected.values is None:
            own, wanted = (", ".join((output.text or [])[:12])[:200] for output in (found[key], expected))
            if found[key].text != expected.text:
                raise Mismatch(f"returns {own}{_part(key)}, and should return {wanted}.", own, wanted)
            mark = Mark("passed", value=own, target=wanted)
            continue
        values = _shaped(found[key], expected.values.shape, key)
        tolerance = check.within * np.abs(np.nan_to_num(expected.values, posinf=0, neginf=0)).max(
            initial=1e-6
        )
        wrong = ~np.isclose(values, expected.values, rtol=0, atol=tolerance, equal_nan=True).ravel()
        mark = Mark(
            "passed", value=_shown(values), target=_shown(expected.values), tolerance=f"± {tolerance:.1g}"
        )
        if wrong.any():
            first = int(wrong.argmax())
            own, wanted = f"{values.flat[first]:.7g}", f"{expected.values.flat[first]:.7g}"
            where = f" at position {first}" * (values.size > 1) + _part(key)
            if any(np.array_equal(values, expected.values.round(digits)) for digits in range(7)):
                where += ", which is rounded"
            raise Mismatch(f"returns {own}{where}, and should return {wanted}.", own, wanted, mark.tolerance)
    return mark


def tables(outputs: Outputs, shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    """Each call as draws by columns. Parts of one length share a table, so that their correlations count."""
    parts = {key: np.atleast_1d(_shaped(outputs[key], shape, key)) for key, shape in shapes.items()}
    columns = {key: part.reshape(len(part), -1) for key, part in parts.items()}
    together = len(columns) > 1 and len({len(part) for part in columns.values()}) == 1
    return {", ".join(columns): np.hstack(list(columns.values()))} if together else columns


def numeric_shapes(outputs: Outputs) -> dict[str, tuple[int, ...]]:
    return {key: output.values.shape for key, output in outputs.items() if output.values is not None}


def _by_distribution(calls: list[Outputs], case: Case, check: Analysis) -> Mark:
    found = [tables(outputs, numeric_shapes(case.expected)) for outputs in calls]
    marks = [
        _compare_features([each[key] for each in found], key, expected, check)
        for key, expected in case.distribution.items()
    ]
    return marks[0]


def _compare_features(calls: list[np.ndarray], key: str, expected: Expectation, check: Analysis) -> Mark:
    own, width = np.array([features(table) for table in calls]), calls[0].shape[1]
    means, size = own.mean(axis=0), len(NAMES) * width
    scales = np.concatenate(
        [np.tile(expected.mean[width : 2 * width], len(NAMES)), np.ones(means.size - size)]
    )
    # A discrete feature's rare value may be absent from the reference's calls, so the student's sd counts.
    sd = np.maximum(expected.sd, np.minimum(np.nan_to_num(own.std(axis=0, ddof=1)), expected.sd + scales))
    error = np.sqrt(sd**2 / len(calls) + expected.sd**2 / expected.calls)
    tolerance = _ERRORS * error + max(_SLACK, check.within) * scales + 1e-9 * (1 + np.abs(expected.mean))
    excess = np.nan_to_num(np.abs(means - expected.mean) / tolerance, nan=np.inf)
    worst = int(excess.argmax()) if excess.max() > 1 else 0
    what = "correlation between columns" if worst >= size else NAMES[worst // width]
    what += f" in column {worst % width}" * (width > 1 and worst < size)
    shown = f"{means[worst]:.3g} ({what})", f"{expected.mean[worst]:.3g}", f"± {tolerance[worst]:.2g}"
    if excess.max() > 1:
        raise Mismatch(
            f"draws values{_part(key)} whose {what} is {means[worst]:.3g}, and should be about {shown[1]}.",
            *shown,
        )
    return Mark("passed", value=shown[0], target=shown[1], tolerance=shown[2])
