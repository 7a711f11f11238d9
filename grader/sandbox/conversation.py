"""One student's file, kept loaded in a child. If the child ends, the next task gets a new one."""

import re
from typing import Self

from pydantic import ValidationError

from grader.sandbox.launcher import Child, ChildFailure, ChildTimedOut, Launcher, SandboxFault
from grader.sandbox.messages import Failure, Instruction, Program, Reply, Request
from grader.sandbox.packages import is_lacking
from grader.sandbox.sharing import SharedChildren
from grader.submission.files import Location

# The child counts processor time. The clock is only for code that sleeps or cannot be interrupted,
# and is generous so that a busy machine fails nobody.
_CLOCK_FACTOR = 4
_OPENING_SECONDS = 120


class Conversation:
    """With `shared`, the child may come from an earlier conversation, and may go on to a later one."""

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        seconds: float,
        trusted: bool = False,
        shared: SharedChildren | None = None,
    ) -> None:
        self._launcher, self.program, self._seconds, self._trusted = launcher, program, seconds, trusted
        self._shared = shared
        self._child: Child | None = None
        self._ran_another_file = False
        self._has_failed = False  # from then on, no child is shared

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._has_failed |= bool(error)
        self.close()

    def close(self) -> None:
        child, self._child = self._child, None
        if child and self._shared and not self._has_failed:
            self._shared.keep(child)
        elif child:
            child.close()

    def ask(self, task: Instruction) -> Reply:
        reply = self._ask(task)
        if reply.failure and reply.failure.kind == "error" and self._ran_another_file:
            self.close()  # no error counts until it has happened in a new process
            return self._ask(task)
        return reply

    def _ask(self, task: Instruction) -> Reply:
        request = Request(task=task, seconds=self._seconds)
        self._child = self._child or self._open()
        try:
            answer = self._child.exchange(request.model_dump_json().encode(), _CLOCK_FACTOR * self._seconds)
            reply = Reply.model_validate_json(answer)
            self._has_failed |= bool(reply.failure and reply.failure.kind != "missing")
        except ChildFailure as error:
            failure = Failure(
                kind="timeout" if isinstance(error, ChildTimedOut) else "error", message=error.reason
            )
            reply = Reply(failure=failure, location=self._last_place(error.output))
        except ValidationError:
            reply = Reply(
                failure=Failure(kind="error", message="Your code interfered with the grader's reply.")
            )
        else:
            if reply.failure and reply.failure.kind in ("unsupported", "broadcast") and task.kind != "build":
                reply.failure.kind = "error"  # only a model can be beyond the grader
            if reply.failure and not self._may_lack(reply.failure):
                reply.failure.kind, reply.failure.package = "error", ""
            if not (reply.failure and reply.failure.kind == "timeout"):
                return reply
        self._has_failed = True
        self.close()
        return reply

    def _may_lack(self, failure: Failure) -> bool:
        files = [self.program.main, *self.program.siblings]
        return failure.kind != "not_installed" or is_lacking(failure.package, files)

    def _open(self) -> Child:
        child = self._shared.take() if self._shared and not self._has_failed else None
        self._ran_another_file = child is not None
        child = child or self._launcher.spawn(self._trusted)
        try:
            child.exchange(self.program.model_dump_json().encode(), _OPENING_SECONDS)
        except ChildFailure as error:
            child.close()
            raise SandboxFault(f"The sandbox could not take the files.\n{error.output}") from error
        return child

    def _last_place(self, output: str) -> Location | None:
        """Finds the student's innermost line in the stack that a crashed or stopped Python prints."""
        files = {
            file.path.encode("ascii", "backslashreplace").decode(): file
            for file in [*self.program.siblings, self.program.main]
        }
        frames = re.findall(r'File "(.*)", line (\d{1,9}) in', output.rpartition("most recent call first")[2])
        return next((files[path].location(int(line)) for path, line in frames if path in files), None)
