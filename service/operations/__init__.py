"""The one `parse`, `geocode`, `reverse` and `autocomplete` behind every interface: checked items in, answers out."""

from service.operations.parsing import parse, single
from service.operations.places import areas_around, autocomplete, geocode, places_by_id, reverse

__all__ = ["areas_around", "autocomplete", "geocode", "parse", "places_by_id", "reverse", "single"]
