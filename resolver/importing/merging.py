"""Joins what several records say of one place."""

from collections.abc import Iterable

from resolver.records import Name, Place


def inheriting(place: Place, lesser: Place) -> Place:
    """The place with the names, codes and facts that only its lesser twin has."""
    texts = {place.name, *(name.text for name in place.names)}
    languages = {None, *(name.language for name in place.names if name.preferred)}
    offered = dict.fromkeys([Name(lesser.name, preferred=True), *lesser.names])
    return place._replace(
        population=place.population or lesser.population,
        radius_km=place.radius_km or lesser.radius_km,
        region_id=place.region_id or lesser.region_id,
        county_id=place.county_id or lesser.county_id,
        names=(*place.names, *(name for name in offered if name.text not in texts or name.language not in languages)),
        codes=tuple(dict.fromkeys([*place.codes, *lesser.codes])),
    )


def with_names(place: Place, names: Iterable[Name], codes: Iterable[str]) -> Place:
    """The place with those of the names and codes that say something new."""
    kept: list[Name] = []
    seen = {place.name}
    for name in dict.fromkeys([*names, *place.names]):
        if name.text not in seen or (name.language and name.text != place.name):
            kept.append(name)
            seen.add(name.text)
    return place._replace(names=tuple(kept), codes=tuple(dict.fromkeys([*place.codes, *codes])))
