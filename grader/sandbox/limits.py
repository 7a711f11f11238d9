"""How much of the machine one child may use."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Limits:
    """Sizes are in bytes. Time is limited for each exchange."""

    memory: int = 4096 * MB  # on top of what the libraries hold already
    threads: int = 128
    open_files: int = 256
    file_size: int = 64 * MB
    scratch_size: int = 256 * MB
    scratch_files: int = 5000
    output: int = 16_000  # the tail that is kept; printing more is no failure
    message: int = 256 * MB
