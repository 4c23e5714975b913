"""What another process has used, on Linux."""

import ctypes
import time
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    """Of all its threads, in user and system mode. The figures in /proc are in steps of 10 ms, too coarse here."""
    clock = ctypes.c_int()
    if status := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(status, f"Cannot read the CPU clock of process {pid}")
    return time.clock_gettime(clock.value)


def megabytes(pid: int, kind: str) -> float:
    """`Pss_Anon` is the process's own pages; `Pss_File` is its share of mapped files."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{kind}:")) * 1024 / 1e6
