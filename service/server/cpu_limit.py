"""How many workers a container has the processors for."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIPS = Path("/proc/self/cgroup")


def default_workers() -> int:
    """The whole processors in the CPU limit. With no limit it is one: the host's cores are not ours to assume."""
    limit = cpu_limit()
    return 1 if limit is None else max(1, min(int(limit), len(os.sched_getaffinity(0))))


def cpu_limit(cgroups: Path = _CGROUPS, memberships: Path = _MEMBERSHIPS) -> float | None:
    """The tightest quota of this process's control group and of those around it, in processors."""
    quotas = []
    for folder, files in _groups(cgroups, memberships):
        # No limit is "max" in version 2, and -1 in version 1.
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((folder / name).read_text() for name in files).split())
            if quota > 0:
                quotas.append(quota / period)
    return min(quotas, default=None)


def _groups(cgroups: Path, memberships: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, path = line.split(":", 2)
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                yield cgroups / group, ("cpu.max",)
            elif "cpu" in controllers.split(","):
                yield cgroups / "cpu" / group, ("cpu.cfs_quota_us", "cpu.cfs_period_us")
