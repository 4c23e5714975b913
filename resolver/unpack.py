"""The child process that unpacks a packed gazetteer: `python -m resolver.unpack FOLDER FILE`.

It reports progress on stderr. On failure it prints the reason on stdout.
"""

import gc
import sys
from pathlib import Path

from filelock import AcquireReturnProxy, BaseFileLock, FileLock, Timeout

from resolver import packed
from resolver.errors import GazetteerError
from resolver.progress import report
from resolver.store.writer import PARTIAL_SUFFIX, WriteError, write_gazetteer

_LOCK_FILE = "unpack.lock"
_ADVICE = "Set WAYPOST_CACHE_DIR to a writable folder with 600 MB free."


def unpack(folder: Path, out: Path) -> None:
    """Unpacks unless another process does so first. The system frees the lock of a process that dies."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with _acquired(FileLock(out.with_name(_LOCK_FILE))):
            if out.exists():
                return
            for leftover in out.parent.glob(f"gazetteer-*{PARTIAL_SUFFIX}"):
                leftover.unlink()
            report(f"unpacking into {out.parent}, this once")
            write_gazetteer(out, packed.read_places(folder), packed.read_postcodes(folder), report)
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
