from ipaddress import ip_network

import pytest
from starlette.requests import Request

from service.api.forwarding import Forwarding


@pytest.mark.parametrize(
    ("peer", "url"),
    [
        ("10.0.0.1", "https://public.example/geocode"),
        ("::ffff:10.0.0.1", "https://public.example/geocode"),
        ("192.0.2.1", "http://inner/geocode"),
    ],
)
def test_the_scheme_and_host_count_only_from_a_trusted_proxy(peer, url):
    headers = [(b"host", b"inner"), (b"x-forwarded-proto", b"https"), (b"x-forwarded-host", b"public.example")]
    scope = {"type": "http", "scheme": "http", "path": "/geocode", "client": (peer, 1), "headers": headers}
    Forwarding([ip_network("10.0.0.0/8")]).apply(scope)
    assert Request(scope).url == url
