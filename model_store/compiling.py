"""The two ways in which numba compiles Waypost's loops. Compiled code checks no bounds.

Numba compiles a function again only when its own file changes. After editing what it uses from another, touch it too.
"""

from numba import njit

# Not reciprocals, which would leave a rounded confidence with a tail of digits.
_SHORTCUTS = {"nnan", "ninf", "nsz", "contract", "reassoc"}

compiled = njit(cache=True, nogil=True, fastmath=_SHORTCUTS, error_model="numpy")
"""For a function that Python calls. Its machine code is kept on disk, with that of the functions it calls."""

inner = njit(fastmath=_SHORTCUTS, error_model="numpy", forceinline=True, _nrt=False)  # type: ignore[call-overload]
"""For a function that only compiled code calls, and that makes no array. Counting references would double its time."""
