"""Answers on this machine: in this process, or in one process for each core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from service import operations
from service.limits import BATCH_LIMIT
from service.loading import ALLOCATIONS_BETWEEN_COLLECTIONS, DeviceName, load_parser, load_resolver
from service.server.cpu_limit import cpu_limit

# Fewer rows are done before more processes could load the model.
_LEAST_ROWS_PER_WORKER = {"geocode": 5_000, "parse": 40_000}

_parser = cache(load_parser)
_resolver = cache(load_resolver)


@dataclass(frozen=True)
class Local:
    model: Path | None
    device: DeviceName
    gazetteer: Path | None

    def answer(self, operation: str, options: Any, items: Sequence[Any]) -> Sequence[Any]:
        parser, items = _parser(self.model, self.device), [options | item for item in items]
        if operation == "parse":
            return operations.parse(parser, items)
        return operations.geocode(parser, _resolver(self.gazetteer), items, BATCH_LIMIT)

    def identity(self, operation: str) -> object:
        """What decides the answers. It also unpacks the embedded gazetteer, once for all workers."""
        from model_store.bundle import SHIPPED_BUNDLE
        from resolver.embedded import embedded_gazetteer

        files = sorted((self.model or SHIPPED_BUNDLE).glob("*"))
        if operation == "geocode":
            files.append(self.gazetteer or embedded_gazetteer())
        stats = [(path.name, path.stat().st_size, path.stat().st_mtime) for path in files if path.exists()]
        return version("waypost"), self.device, stats

    def default_workers(self, operation: str, row_count: int | None) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        cores = min(cores, int(cpu_limit() or cores))
        return max(1, cores if row_count is None else min(cores, row_count // _LEAST_ROWS_PER_WORKER[operation]))

    def pool(self, workers: int) -> Executor | None:
        # Importing numpy would start a thread for each of the host's cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
        if workers == 1:
            return None
        return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a killed run would otherwise wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
