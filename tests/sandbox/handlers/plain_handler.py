"""Runs each request as a student's file, and replies with the repr of its `result`."""


def warm_up():
    pass


class Session:
    def __init__(self):
        self.names = {}

    def handle(self, request):
        exec(compile(request, "student.py", "exec"), self.names)
        return repr(self.names.pop("result", None)).encode()
