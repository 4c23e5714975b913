"""A site is what a candidate stands for: a place or a postcode's area."""

from typing import TypeGuard

from resolver.records import COUNTRY, LOCALITY, Place
from resolver.store.gazetteer import PostalArea


def is_area(site: Place | PostalArea) -> TypeGuard[Place]:
    """Whether it is a county, region or country."""
    return isinstance(site, Place) and site.placetype != LOCALITY


def lies_in(site: Place | PostalArea, area: Place | PostalArea) -> bool:
    if not isinstance(area, Place) or site.country != area.country:
        return False
    return area.placetype == COUNTRY or area.id in (site.region_id, site.county_id)
