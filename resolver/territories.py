"""Territories that have a country code of their own, but whose addresses often end in another country's name."""

_TERRITORIES = {
    "US": "AS GU MP PR VI",
    "FR": "BL GF GP MF MQ NC PF PM RE WF YT",
    "GB": "GG GI IM JE",
    "NL": "AW BQ CW SX",
    "DK": "FO GL",
    "FI": "AX",
    "NO": "SJ",
    "AU": "CC CX NF",
    "CN": "HK MO",
}
SOVEREIGNS = {territory: country for country, territories in _TERRITORIES.items() for territory in territories.split()}


def with_territories(countries: set[str]) -> set[str]:
    return countries.union(*(_TERRITORIES.get(country, "").split() for country in countries))


def sovereign_of(country: str) -> str:
    return SOVEREIGNS.get(country, country)
