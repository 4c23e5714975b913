"""The child process that unpacks a packed gazetteer: `python -m resolver.unpack FOLDER FILE`.

It reports progress on stderr. On failure it prints the reason on stdout.
"""

import gc
import shutil
import sys
from pathlib import Path

from filelock import AcquireReturnProxy, BaseFileLock, FileLock, Timeout

from resolver import packed
from resolver.errors import GazetteerError
from resolver.progress import counted, report
from resolver.sources.licences import EMBEDDED_SOURCES
from resolver.store.replacing import PARTIAL_SUFFIX, WriteError, replacing
from resolver.store.writer import new_gazetteer

_LOCK_FILE = "unpack.lock"
_ADVICE = "Set WAYPOST_CACHE_DIR to a writable folder with 800 MB free."


def unpack(folder: Path, out: Path) -> None:
    """Unpacks unless another process does so first. The system frees the lock of a process that dies."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with _acquired(FileLock(out.with_name(_LOCK_FILE))):
            if out.exists():
                return
            for leftover in out.parent.glob(f"gazetteer-*{PARTIAL_SUFFIX}"):
                shutil.rmtree(leftover, ignore_errors=True)
            report(f"unpacking into {out.parent}, this once")
            with replacing(out) as successor, new_gazetteer(successor) as writer:
                writer.add_places(counted(packed.read_places(folder), "writing places"))
                writer.add_postcodes(counted(packed.read_postcodes(folder), "writing postcodes"))
                writer.add_sectors(packed.read_sectors(folder))
                writer.add_provenance(EMBEDDED_SOURCES, {})
            report("unpacked")
    except OSError as error:
        raise GazetteerError(f"Cannot write to {out.parent}: {error.strerror}. {_ADVICE}") from error
    except WriteError as error:
        raise GazetteerError(f"{error} {_ADVICE}") from error


def _acquired(lock: BaseFileLock) -> AcquireReturnProxy:
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        report("waiting for another process to unpack it")
        return lock.acquire()


def main() -> int:
    # Millions of tuples and no cycles: collecting would only take time.
    gc.disable()
    try:
        unpack(*map(Path, sys.argv[1:]))
    except GazetteerError as error:
        print(error)
        return 1
    except KeyboardInterrupt:
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
