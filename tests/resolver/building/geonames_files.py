"""A tiny GeoNames folder with made-up ids."""

import zipfile

COUNTRIES = [("BE", "BEL", "Belgium", 11), ("FR", "FRA", "France", 12), ("GB", "GBR", "United Kingdom", 13)]
COUNTRIES += [("FJ", "FJI", "Fiji", 14)]
REGIONS = [("BE.VLG", "Flanders", 21), ("BE.WAL", "Wallonia", 22), ("FR.11", "Île-de-France", 23)]
REGIONS += [("GB.ENG", "England", 24)]
COUNTIES = [("BE.VLG.VOV", "Provincie Oost-Vlaanderen", 31)]
# Id, name, other names, latitude, longitude, country, region, county and population.
TOWNS = [
    (101, "Gent", "Gaunt,GNE,gnt", 51.05, 3.72, "BE", "VLG", "VOV", 230_000),
    (102, "Deinze", "", 50.98, 3.53, "BE", "VLG", "VOV", 30_000),
    (103, "Liège", "", 50.63, 5.57, "BE", "WAL", "", 190_000),
    (104, "Paris", "Parigi", 48.85, 2.35, "FR", "11", "", 2_100_000),
    (105, "London", "", 51.51, -0.13, "GB", "ENG", "", 8_000_000),
    (106, "Waiyevo", "", -16.79, -179.98, "FJ", "", "", 600),
    (107, "Labasa", "", -16.43, 179.36, "FJ", "", "", 27_000),
]
# Country, code, place, region's name and code, latitude and longitude.
POSTCODES = [
    ("BE", "9000", "Gent", "Vlaanderen", "VLG", 51.04, 3.71),
    ("BE", "9031", "Drongen", "Vlaanderen", "VLG", 51.05, 3.66),
    ("BE", "4000", "Liège", "Wallonie", "WAL", 50.64, 5.56),
    ("FR", "75001", "Paris 01", "Île-de-France", "11", 48.86, 2.34),
    ("FR", "1234", "Paris", "Île-de-France", "11", 48.87, 2.33),
    ("FR", "99999", "Nulle Part", "", "", "", ""),
    ("GB", "SW1A", "London", "England", "ENG", 51.5, -0.13),
]
FULL_POSTCODES = [
    ("GB", "SW1A 1AA", "", "", "", 51.501, -0.1416),
    ("GB", "SW1A 2AA", "", "", "", 51.5035, -0.1277),
    ("GB", "SW1A 2AB", "", "", "", 51.5031, -0.1281),
]


def table(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def postal_table(rows):
    return table((*row[:5], "", "", "", "", *row[5:], "") for row in rows)


def town_table(towns):
    return table(
        (town_id, name, "", others, lat, lon, "P", "PPL", country, "", region, county, "", "", people, "", "", "", "")
        for town_id, name, others, lat, lon, country, region, county, people in towns
    )


def write_zip(path, text):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("readme.txt", "GeoNames puts a note beside each table.")
        archive.writestr(path.name.partition(".")[0] + ".txt", text)


def write_geonames(folder, towns=TOWNS, postcodes=POSTCODES, full_postcodes=FULL_POSTCODES):
    folder.mkdir()
    countries = [(code, alpha3, "", "", name, "", "", 10**7, *[""] * 8, id_) for code, alpha3, name, id_ in COUNTRIES]
    if towns:
        (folder / "countryInfo.txt").write_text("#ISO\tISO3\n" + table(countries), encoding="utf-8")
        for name, areas in ("admin1CodesASCII.txt", REGIONS), ("admin2Codes.txt", COUNTIES):
            (folder / name).write_text(table((path, name, "", id_) for path, name, id_ in areas), encoding="utf-8")
        write_zip(folder / "cities500.zip", town_table(towns))
    if postcodes:
        write_zip(folder / "allCountries.zip", postal_table(postcodes))
    if full_postcodes:
        write_zip(folder / f"{full_postcodes[0][0]}_full.csv.zip", postal_table(full_postcodes))
    return folder
