import pytest

from benchmarks import log_privacy, rolling_restart
from tests.proxy import HAPROXY, running_proxy

pytestmark = pytest.mark.skipif(not HAPROXY, reason="HAProxy is not installed")


def test_no_request_is_lost_to_a_restart_and_only_those_in_flight_to_a_kill():
    outcome = rolling_restart.measure(requests=1, drain_seconds=3)
    assert outcome.restarts == 2
    assert outcome.statuses.total() > rolling_restart.CLIENTS
    assert outcome.passes, outcome


def test_a_marker_address_reaches_no_log():
    findings = log_privacy.search()
    assert findings.leaks() == []
    assert findings.never_answered() == []
    assert set().union(*findings.statuses.values()) >= {200, 400, 401, 404, 405, 413, 422, 500, 503}
    assert '"status":503' in findings.texts["proxy"]
    assert "ValueError (message withheld)" in findings.texts["second replica"]


@pytest.mark.parametrize("path", ["/metrics", "/%6detrics?x"])
def test_the_proxy_does_not_route_the_metrics(server, path):
    with running_proxy(server.port, server.port) as proxy:
        assert [client.get(path).status_code for client in (server.client, proxy.client)] == [200, 404]
