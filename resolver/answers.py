"""Describes a chosen candidate in the gazetteer's own words."""

from model_store.labels import TAGS
from resolver.candidates import Candidate
from resolver.extent import place_radius_km, postcode_radius_km
from resolver.keys import name_key
from resolver.match import Match
from resolver.phrases import PLACE_ROLES, Role
from resolver.records import COUNTRY, COUNTY, LOCALITY, NEIGHBOURHOOD, POSTALCODE, REGION, Place
from resolver.scope import UNFILTERED
from resolver.sites import is_area
from resolver.store.gazetteer import Gazetteer, PostalArea

_FINER_THAN_POSTCODE = frozenset(TAGS).difference(PLACE_ROLES, ("postcode", "cedex"))
_CONFIDENCE_DECIMALS = 3
_UNCERTAINTY_STEP_M = 100


def describe(candidate: Candidate, confidence: float, gazetteer: Gazetteer, reach: float) -> Match:
    """`reach` scales the radius of a town or postcode."""
    area = candidate.anchor.area if candidate.anchor else None
    site = answered_site(candidate, gazetteer) or candidate.site
    place = candidate.site if isinstance(candidate.site, Place) else gazetteer.place(candidate.site.town_id)
    postcode = area.code if area else None
    is_exact = _is_exact(candidate) and (area is None or candidate.query.scope.has_layer(POSTALCODE))
    return _match(site, place, postcode, is_exact, confidence, candidate.query.lang, gazetteer, reach)


def answered_site(candidate: Candidate, gazetteer: Gazetteer) -> Place | PostalArea | None:
    """The finer of a candidate's town and postcode that the filters admit."""
    site, scope = candidate.site, candidate.query.scope
    sites: list[Place | PostalArea | None] = [site]
    if isinstance(site, PostalArea):
        sites.append(gazetteer.place(site.town_id) if scope.layers else None)
    elif candidate.anchor:
        sites = [_finer_of(site, candidate.anchor.area), site, candidate.anchor.area]
    if scope is UNFILTERED:
        return sites[0]
    return next((site for site in sites if site and scope.admits(site.layer, site)), None)


def describe_site(
    site: Place | PostalArea, is_exact: bool, confidence: float, lang: str | None, gazetteer: Gazetteer
) -> Match:
    """A place or postcode that was not found by ranking."""
    if isinstance(site, PostalArea):
        return _match(site, gazetteer.place(site.town_id), site.code, is_exact, confidence, lang, gazetteer)
    return _match(site, site, None, is_exact, confidence, lang, gazetteer)


def _match(
    site: Place | PostalArea,
    place: Place | None,
    postcode: str | None,
    is_exact: bool,
    confidence: float,
    lang: str | None,
    gazetteer: Gazetteer,
    reach: float = 1.0,
) -> Match:
    names = area_names(place, site, lang, gazetteer)
    if isinstance(site, Place):
        layer, radius_km = site.layer, place_radius_km(site)
    else:
        layer, radius_km = POSTALCODE, postcode_radius_km(site, place)
    if layer == LOCALITY or (isinstance(site, PostalArea) and not site.is_full):
        radius_km *= reach
    name = names.get(layer) or postcode or ""
    wider = names.get(NEIGHBOURHOOD), names.get(LOCALITY), names.get(REGION), names.get(COUNTRY)
    return Match(
        lat=site.lat,
        lon=site.lon,
        id=public_id(site),
        source=site.source,
        name=name,
        label=", ".join(dict.fromkeys(filter(None, (name, *wider)))),
        layer=layer,
        match="exact" if is_exact else "fallback",
        confidence=rounded_confidence(confidence),
        uncertainty_m=round(radius_km * 1000 / _UNCERTAINTY_STEP_M) * _UNCERTAINTY_STEP_M,
        country_code=site.country,
        country=names.get(COUNTRY),
        region=names.get(REGION),
        county=names.get(COUNTY),
        locality=names.get(LOCALITY),
        postcode=postcode,
    )


def rounded_confidence(confidence: float) -> float:
    return round(confidence, _CONFIDENCE_DECIMALS)


def _finer_of(town: Place, area: PostalArea) -> Place | PostalArea:
    """A postcode is finer than a city, but one of its villages is finer than the postcode."""
    if area.town_id == town.id:
        return area
    return area if postcode_radius_km(area, town) < place_radius_km(town) else town


def area_names(place: Place | None, site: Place | PostalArea, lang: str | None, gazetteer: Gazetteer) -> dict[str, str]:
    """The names of the place and of the areas around it, by layer."""
    inner = place or site
    # A city may span counties, so the postcode's comes first. Regions go by the town, as postal ones may be missing.
    area_ids = (
        site.county_id or inner.county_id,
        inner.region_id or site.region_id,
        gazetteer.country_ids.get(site.country),
        place.town_id if place else None,
    )
    lineage = filter(None, (*map(gazetteer.place, area_ids), place))
    if not lang:
        return {found.layer: found.name for found in lineage}
    language = lang.replace("_", "-").partition("-")[0].lower()
    return {found.layer: gazetteer.translation(found.id, language) or found.name for found in lineage}


def public_id(site: Place | PostalArea) -> str:
    if isinstance(site, PostalArea):
        key = site.source_id or f"{site.country}-{site.key}"
    elif site.is_postal_town:
        # Its own id changes from build to build, so it goes by what and where it is.
        key = f"{site.country}-{name_key(site.name)}@{site.lat:.1f},{site.lon:.1f}"
    else:
        key = site.id
    return f"{site.source}:{site.layer}:{key}"


def _is_exact(candidate: Candidate) -> bool:
    """Whether the finest part that the query asks for was found."""
    # A span that turned out to be the candidate's own name asks for nothing more.
    start, end = (candidate.phrase.start, candidate.phrase.end) if candidate.phrase else (0, 0)
    tags = {span.tag for span in candidate.query.spans if span.start < start or end < span.end}
    if not tags.isdisjoint(_FINER_THAN_POSTCODE):
        return False
    if candidate.anchor or "postcode" in tags:
        return candidate.anchor is not None and not candidate.anchor.is_partial
    finest = min((PLACE_ROLES[tag] for tag in tags if tag in PLACE_ROLES), default=Role.OTHER)
    if candidate.query.is_structured and is_area(candidate.site) and finest <= Role.TOWN:
        return False
    return candidate.phrase is not None and (candidate.phrase.role <= finest or candidate.phrase.role is Role.OTHER)
