import asyncio
from threading import Event
from types import SimpleNamespace

import httpx

from service.api.app import create_app


def test_the_probes_answer_get_and_head(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/ready").json() == {"status": "ready", "device": "cpu"}
    assert client.head("/health").status_code == client.head("/ready").status_code == 200


def test_a_running_batch_blocks_neither_the_probes_nor_a_single_text(parser, resolver):
    started, released = Event(), Event()

    def resolve_when_released(queries):
        started.set()
        assert released.wait(60), "the batch held up the other requests"
        return resolver.resolve(queries)

    app = create_app(parser, SimpleNamespace(resolve=resolve_when_released))

    async def statuses():
        state = {"parser": parser, "work": app.work}
        transport = httpx.ASGITransport(lambda scope, *channels: app(scope | {"state": state}, *channels))
        async with httpx.AsyncClient(transport=transport, base_url="http://test") as client:
            batch = asyncio.create_task(client.post("/geocode/batch", json={"texts": ["Paris"]}))
            await asyncio.to_thread(started.wait, 60)
            others = [client.get("/health"), client.get("/ready"), client.post("/parse", json={"text": "Paris"})]
            replies = await asyncio.gather(*others)
            released.set()
            return [reply.status_code for reply in (*replies, await batch)]

    assert asyncio.run(statuses()) == [200] * 4
