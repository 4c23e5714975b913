import json
import shutil

import pytest

from model_store.bundle import FILES, MANIFEST, SHIPPED_BUNDLE, BundleError, load_bundle
from model_store.labels import LABELS


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED_BUNDLE, tmp_path / "bundle")


def test_the_shipped_bundle_has_every_label_and_fits_its_budget():
    assert load_bundle().labels == LABELS
    assert sum(path.stat().st_size for path in SHIPPED_BUNDLE.iterdir()) <= 10 * 2**20


@pytest.mark.parametrize("name", [MANIFEST, *FILES])
def test_a_missing_or_cut_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(BundleError, match=name):
        load_bundle(folder)
    (folder / name).unlink()
    with pytest.raises(BundleError, match=name):
        load_bundle(folder)


@pytest.mark.parametrize(("change", "reason"), [({"format_version": 99}, "format 99"), ({"countries": []}, "checksum")])
def test_a_changed_manifest_is_refused(folder, change, reason):
    manifest = json.loads((folder / MANIFEST).read_bytes())
    (folder / MANIFEST).write_text(json.dumps(manifest | change))
    with pytest.raises(BundleError, match=reason):
        load_bundle(folder)
