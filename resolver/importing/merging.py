"""Lays one source over another, country by country and layer by layer."""

from collections.abc import Iterable

from resolver.records import COUNTRY, LOCALITY, Name, Place, Postcode


def replace_places(old: list[Place], new: list[Place]) -> list[Place]:
    """The new places, and the old ones of the countries and layers that they leave out. Countries come first.

    A place in both keeps its old names and codes. An area that both have keeps its old point too,
    since a source with few towns would misplace it.
    """
    covered = {(place.country, place.placetype) for place in new}
    earlier = {place.id: place for place in old}
    merged = {place.id: place for place in old if (place.country, place.placetype) not in covered}
    for place in new:
        before = earlier.get(place.id)
        if before and place.placetype == before.placetype != LOCALITY:
            place = before._replace(name=place.name)
        merged[place.id] = with_names(place, before.names, before.codes) if before else place
    return sorted(merged.values(), key=lambda place: place.placetype != COUNTRY)


def replace_postcodes(old: Iterable[Postcode], new: list[Postcode]) -> list[Postcode]:
    """The new postcodes, and the old ones of other countries."""
    covered = {row.country for row in new}
    return [row for row in old if row.country not in covered] + new


def with_names(place: Place, names: Iterable[Name], codes: Iterable[str]) -> Place:
    """The place with those of the names and codes that say something new."""
    kept: list[Name] = []
    seen = {place.name}
    for name in dict.fromkeys([*names, *place.names]):
        if name.text not in seen or (name.language and name.text != place.name):
            kept.append(name)
            seen.add(name.text)
    return place._replace(names=tuple(kept), codes=tuple(dict.fromkeys([*place.codes, *codes])))
