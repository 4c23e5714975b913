"""Builds a gazetteer file from the embedded places and the user's own sources."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from resolver.embedded import PACK_FOLDER, embedded_gazetteer
from resolver.errors import GazetteerError
from resolver.importing.address_import import import_addresses
from resolver.progress import report, report_skipped
from resolver.sources.addresses import address_tables
from resolver.store.replacing import replacing


def build_gazetteer(
    out: Path,
    wof: Sequence[Path] = (),
    geonames: Path | None = None,
    embedded: bool = True,
    pack: Path = PACK_FOLDER,
    addresses: Sequence[Path] = (),
) -> None:
    """Writes `out` atomically. A source replaces the embedded data only for the countries and layers it covers."""
    _check_paths(out, [*wof, *([geonames] if geonames else []), *addresses], embedded)
    for path in addresses:
        next(address_tables(path))
    skipped: Counter[str] = Counter()
    with replacing(out) as successor:
        has_places = bool(wof or geonames)
        if embedded and not has_places:
            shutil.copyfile(embedded_gazetteer(pack), successor)
        else:
            # Imported late: its libraries take as long to load as a town's addresses do.
            from resolver.importing.place_import import write_places

            skipped += write_places(successor, wof, geonames, embedded, pack)
        if addresses:
            skipped += import_addresses(
                addresses, successor, None if embedded or has_places else embedded_gazetteer(pack)
            )
    report_skipped(skipped)
    report(f"wrote {out}")


def _check_paths(out: Path, sources: Sequence[Path], embedded: bool) -> None:
    """Before the long work starts."""
    if not (sources or embedded):
        raise GazetteerError("There is nothing to build from: name a source, or keep the embedded places.")
    if out.is_dir() or not out.parent.is_dir():
        raise GazetteerError(f"Cannot write {out}: name a file in a folder that exists.")
    for path in sources:
        if not path.exists():
            raise GazetteerError(f"{path} does not exist.")
        if out.exists() and out.samefile(path):
            raise GazetteerError(f"{path} is a source, and would be lost. Give --out another name.")
