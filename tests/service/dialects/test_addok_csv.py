import csv
import io
import resource

import pytest

from service.dialects.addok_csv import MAX_UPLOAD_BYTES

TOWNS = 'id;ville;cp\r\n007;"Lyon";69001\r\n8;;\r\n9;zzqqxx;\r\n'


def upload(client, text, path="/addok/search/csv/", name="towns.csv", **form):
    return client.post(path, files={"data": (name, text.encode() if isinstance(text, str) else text)}, data=form)


def rows_of(reply, delimiter=","):
    assert reply.status_code == 200, reply.text
    return list(csv.DictReader(io.StringIO(reply.text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize("path", ["/addok/search/csv", "/addok/search/csv/"])
def test_every_row_comes_back_in_its_dialect_with_a_status(client, path):
    reply = upload(client, TOWNS, path, columns=["ville", "cp"])
    assert reply.headers["content-type"] == "text/csv; charset=utf-8"
    assert reply.headers["content-disposition"] == 'attachment; filename="towns.geocoded.csv"'
    assert reply.text.startswith("id;ville;cp;latitude;longitude;result_label;result_score;result_score_next;")
    assert '\r\n007;"Lyon";69001;45.' in reply.text
    assert [row["result_status"] for row in rows_of(reply, ";")] == ["ok", "skipped", "not-found"]


def test_a_row_gets_what_a_single_search_would(client):
    [row] = rows_of(upload(client, "adresse,ville\n2 rue Mercière,Lyon\n"))
    [found] = client.get("/addok/search", params={"q": "2 rue Mercière Lyon", "autocomplete": 0}).json()["features"][:1]
    assert [float(row["longitude"]), float(row["latitude"])] == found["geometry"]["coordinates"]
    assert (row["result_id"], row["result_label"]) == (found["properties"]["id"], found["properties"]["label"])


def test_filters_and_the_bias_name_columns(client):
    text = "q,y,x,kind\nPortland,43.7,-70.3,\nPortland,45.5,-122.7,\nPortland,,,street\nPortland,north,0,\n"
    rows = rows_of(upload(client, text, columns="q", lat="y", lon="x", type="kind", min_score="0"))
    assert [row["result_status"] for row in rows] == ["ok", "ok", "not-found", "error"]
    assert ["Maine" in row["result_context"] for row in rows[:2]] == [True, False]


def test_min_score_and_result_columns(client):
    reply = upload(client, "ville\nLyon\n", min_score="1", result_columns=["result_status", "latitude"])
    assert reply.text == "ville,result_status,latitude\nLyon,not-found,\n"


def test_the_users_own_latitude_is_not_shadowed(client):
    [row] = rows_of(upload(client, "ville,latitude\nLyon,mine\n", columns="ville"))
    assert (row["latitude"], row["waypost_latitude"][:3], row["result_city"]) == ("mine", "45.", "Lyon")


def test_the_answer_is_in_the_uploads_encoding(client):
    reply = upload(client, "ville\nOrléans\n".encode("cp1252"), encoding="cp1252")
    assert reply.content.count("Orléans".encode("cp1252")) > 1
    assert upload(client, "ville\nLyon\n", with_bom="true").content.startswith(b"\xef\xbb\xbfville,")


def test_reverse_reads_the_coordinates_by_their_names(client):
    text = "nom;Lat;lng\nici;45,76;4,835\nnulle part;;\n"
    here, nowhere = rows_of(upload(client, text, "/addok/reverse/csv"), ";")
    assert "Lyon" in here["result_city"]
    assert int(here["result_distance"]) < 5000
    assert float(here["result_latitude"]) == pytest.approx(45.76, abs=0.05)
    assert nowhere["result_status"] == "skipped"


def test_a_file_name_stays_text_in_its_header(client):
    reply = upload(client, "ville\nLyon\n", name="../é;x.csv")
    disposition = "attachment; filename=\"__x.geocoded.csv\"; filename*=UTF-8''%C3%A9%3Bx.geocoded.csv"
    assert reply.headers["content-disposition"] == disposition


@pytest.mark.parametrize(
    ("text", "form", "status", "cause"),
    [
        ("", {}, 400, "empty"),
        ("ville\nOrléans\n".encode("cp1252"), {}, 400, "the field encoding"),
        (TOWNS, {"columns": "town"}, 400, "The columns are 'id', 'ville', 'cp'"),
        (TOWNS, {"citycode": "cp"}, 400, "citycode is not supported"),
        (TOWNS, {"encoding": "rot13"}, 400, "not an encoding"),
        (TOWNS, {"delimiter": ";;"}, 400, "single characters"),
        (TOWNS, {"min_score": "high"}, 400, "min_score"),
        ("ville\nLyon\n" + "a" * 201, {}, 413, "Row 3 is too long"),
    ],
)
def test_a_bad_upload_is_refused_whole(client, text, form, status, cause):
    reply = upload(client, text, **form)
    assert (reply.status_code, cause in reply.json()["description"]) == (status, True), reply.text


def test_a_request_with_no_file_is_refused(client):
    assert client.post("/addok/search/csv/", json={}).status_code == 400
    assert client.post("/addok/search/csv/", files={"other": ("a.csv", b"a\nb\n")}).status_code == 400


def test_too_large_an_upload_is_refused_unread(server):
    head = f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {MAX_UPLOAD_BYTES + 1}\r\n"
    reply = server.send_raw(f"POST /addok/search/csv/ HTTP/1.1\r\nHost: x\r\nConnection: close\r\n{head}\r\n")
    assert reply.startswith("HTTP/1.1 413")
    assert "The file is too large" in reply


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process's files")
def test_a_large_upload_needs_no_disk(server):
    text = "ville,note\n" + f"Lyon,{'x' * 5000}\n" * 600
    usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (len(text) // 2, usual[1]))
    try:
        assert len(rows_of(upload(server.client, text, columns="ville"))) == 600
    finally:
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)


def test_a_first_row_of_data_is_not_taken_as_the_header(client):
    reply = upload(client, "2 rue Mercière,Lyon\n8 rue Neuve,Lyon\n")
    assert (reply.status_code, "Row 1 looks like data" in reply.text) == (400, True)
