import os

import pytest

from service.server import cpu_limit

VERSION_1 = "4:memory:/other\n3:cpu,cpuacct:/docker/abc\n0::/"


@pytest.mark.parametrize(
    ("memberships", "files", "limit"),
    [
        ("0::/", {"cpu.max": "250000 100000\n"}, 2.5),
        ("0::/", {"cpu.max": "max 100000\n"}, None),
        ("0::/pod/own", {"pod/own/cpu.max": "400000 100000", "pod/cpu.max": "100000 50000"}, 2),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 0.5),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        (None, {}, None),
    ],
)
def test_the_limit_is_the_tightest_quota(tmp_path, memberships, files, limit):
    for name, content in (files | ({"memberships": memberships} if memberships else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert cpu_limit.cpu_limit(tmp_path, tmp_path / "memberships") == limit


@pytest.mark.parametrize(("limit", "workers"), [(None, 1), (0.5, 1), (2.5, 2), (4, 4), (100, 64)])
def test_workers_follow_the_limit_and_not_the_hosts_cores(monkeypatch, limit, workers):
    monkeypatch.setattr(cpu_limit, "cpu_limit", lambda: limit)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert cpu_limit.default_workers() == workers
