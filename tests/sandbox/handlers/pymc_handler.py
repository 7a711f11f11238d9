"""The plain handler, in a server that has imported the real libraries."""

from plain_handler import Session  # noqa: F401


def warm_up():
    import numba  # noqa: F401
    import nutpie  # noqa: F401
    import pymc  # noqa: F401
    import pytensor.link.numba.cache  # noqa: F401
