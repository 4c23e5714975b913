"""The parser's throughput by batch size: int8 on the CPU, and fp16 on a GPU if one works."""

import time
from collections.abc import Sequence

from service import operations
from service.errors import StartupError
from service.loading import DeviceName, load_parser

_BATCH_SIZES = 1, 4, 16, 64, 256, 1000
_WARM_UP_ROWS = 200


def measure(texts: Sequence[str]) -> None:
    cpu = _rates("cpu", texts)
    try:
        gpu = _rates("cuda", texts)
    except StartupError as error:
        gpu = {}
        print(f"{error}\n")
    print("| batch size | CPU, parses a second | GPU |")
    print("|--:|--:|--:|")
    for size, rate in cpu.items():
        print(f"| {size:,} | {rate:,.0f} | {f'{gpu[size]:,.0f}' if gpu else '-'} |")
    if gpu:
        size = next((size for size in cpu if gpu[size] > cpu[size]), None)
        print(f"\nThe GPU overtakes one core at a batch of {size}." if size else "\nThe GPU never overtakes one core.")


def _rates(device: DeviceName, texts: Sequence[str]) -> dict[int, float]:
    """By the wall clock, in-process. Each size gets a new parser, which remembers no words."""
    items = [{"text": text} for text in texts]
    rates = {}
    for size in _BATCH_SIZES:
        parser = load_parser(None, device)
        operations.parse(parser, items[:_WARM_UP_ROWS])
        start = time.perf_counter()
        for at in range(_WARM_UP_ROWS, len(items), size):
            operations.parse(parser, items[at : at + size])
        rates[size] = (len(items) - _WARM_UP_ROWS) / (time.perf_counter() - start)
    return rates
