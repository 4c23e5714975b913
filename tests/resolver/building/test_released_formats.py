"""`format-1.sqlite.xz` was built from this folder's fixtures by the release that introduced that format."""

import lzma
from contextlib import closing
from pathlib import Path

import pytest

from resolver.query import Query
from resolver.resolve import Resolver
from resolver.store.reindexing import reindex
from tests.resolver.building.asking import ask


@pytest.mark.parametrize("is_reindexed", [False, True])
def test_format_1_answers_as_a_new_build_does(tmp_path, belgian, is_reindexed):
    path = tmp_path / "released.sqlite"
    path.write_bytes(lzma.decompress(Path(__file__).with_name("format-1.sqlite.xz").read_bytes()))
    if is_reindexed:
        reindex(path)
    with closing(Resolver(path)) as released:
        assert (
            ask(released, street="Veldstraat", locality="Gent")
            == ask(belgian, street="Veldstraat", locality="Gent")
            != []
        )
        assert released.reverse(51.058, 3.722) == belgian.reverse(51.058, 3.722) != []
        assert released.complete(Query("Gen", ()), list)[0].name.startswith("Gen")
