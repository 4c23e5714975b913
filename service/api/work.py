"""How every route, a dialect's too, gets its work done.

    answer = await work_of(request).geocode(item)
    response = await work_of(request).in_batch_queue(blocking_function)

Each call takes a place in a bounded queue or raises `Overloaded`, an `HTTPException` for a 503 with `Retry-After`.
Single requests are gathered into batches and counted in the metrics. `wire.read_body` reads a bounded body.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from starlette.requests import Request

from service import operations
from service.answers import GeocodeAnswer, ParseAnswer, PlacesAnswer
from service.api.metrics import Metrics
from service.api.queues import Answer, BatchQueue, SingleQueue
from service.api.settings import ApiSettings
from service.limits import BATCH_LIMIT, SINGLE_LIMIT

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parser


class Work:
    """What one worker process is doing. Items are those of `operations`, already checked."""

    def __init__(self, parser: "Parser", resolver: "Resolver", settings: ApiSettings, metrics: Metrics) -> None:
        self._parser = parser
        self._resolver = resolver
        self.metrics = metrics
        self.singles = SingleQueue(settings.max_queue, metrics)
        self.batches = BatchQueue(settings.max_batch_queue, metrics)
        self.held_body_bytes = 0
        self.is_draining = False

    async def parse(self, item: Any) -> ParseAnswer:
        """Raises `InvalidRequest` for an empty or over-long text, as `geocode` and `autocomplete` do."""
        return operations.single([await self.singles.answer(self.parse_batch, item)])

    async def geocode(self, item: Any) -> GeocodeAnswer:
        return operations.single([await self.singles.answer(self._geocode_singles, item)])

    async def reverse(self, item: Any) -> PlacesAnswer:
        return await self.singles.answer(self._reverse_singles, item)

    async def autocomplete(self, item: Any) -> PlacesAnswer:
        return await self.singles.answer(self._autocomplete_singles, item)

    async def in_batch_queue(self, job: Callable[[], Answer]) -> Answer:
        """Runs a blocking function off the event loop, which stays free for the probes and for single requests."""
        return await self.batches.run(job)

    def parse_batch(self, items: list[Any]) -> list[ParseAnswer]:
        """Blocks, so a route calls it only inside `in_batch_queue`. The same goes for `geocode_batch`."""
        answers = operations.parse(self._parser, items)
        self.metrics.count_parses(answers)
        return answers

    def geocode_batch(self, items: list[Any], default_limit: int = BATCH_LIMIT) -> list[GeocodeAnswer]:
        answers = operations.geocode(self._parser, self._resolver, items, default_limit)
        self.metrics.count_geocodes(answers)
        return answers

    def _geocode_singles(self, items: list[Any]) -> list[GeocodeAnswer]:
        return self.geocode_batch(items, SINGLE_LIMIT)

    def _reverse_singles(self, items: list[Any]) -> list[PlacesAnswer]:
        return [operations.reverse(self._resolver, item) for item in items]

    def _autocomplete_singles(self, items: list[Any]) -> list[PlacesAnswer]:
        return [operations.autocomplete(self._parser, self._resolver, item) for item in items]


def work_of(request: Request) -> Work:
    return request.scope["state"]["work"]
