"""Countries' habits, and the territories whose addresses often end in another country's name."""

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
_NUMBER_FIRST = frozenset(
    [
        "US",
        "CA",
        "GB",
        "IE",
        "FR",
        "LU",
        "MC",
        "AU",
        "NZ",
        "ZA",
        "IN",
        "PK",
        "LK",
        "SG",
        "MY",
        "PH",
        "TH",
        "VN",
        "IL",
        "SA",
        "AE",
        "EG",
        "MA",
        "DZ",
        "TN",
        "NG",
        "KE",
        "GH",
        "JM",
    ]
)


def numbers_first(country: str) -> bool:
    """Whether the house number stands before the street."""
    return country == "HK" or sovereign_of(country) in _NUMBER_FIRST


def with_territories(countries: set[str]) -> set[str]:
    return countries.union(*(_TERRITORIES.get(country, "").split() for country in countries))


def sovereign_of(country: str) -> str:
    return SOVEREIGNS.get(country, country)
