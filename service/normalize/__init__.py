"""What `normalize` adds to a parse."""

from collections.abc import Sequence

from model_store.labels import Span
from resolver.query import joined_parts
from service.normalize.formatting import formatted
from service.normalize.match_key import match_key


def normalized(spans: Sequence[Span], country_code: str | None) -> dict[str, str | None]:
    parts = joined_parts(spans)
    country = country_code or ""
    return {"formatted": formatted(parts, country) or None, "match_key": match_key(parts, country)}
