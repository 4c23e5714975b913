import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.server import running_server

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def search(page, text):
    page.get_by_role("combobox").fill(text)
    page.get_by_role("combobox").press("Enter")


def selected(page):
    return page.locator(".place:has([aria-expanded=true])")


def test_typing_shows_the_parts_the_places_and_the_reasons(page):
    url = page.url
    page.keyboard.type("🏠 Prager Straße 8, 01069 Dresden")
    parts = page.locator("#parts [data-tag]")
    expect(parts).to_have_text(
        [re.compile(rf"{part} \d+%") for part in ("Straßestreet", "^8house number", "01069postcode", "Dresdenlocality")]
    )
    assert len({part.evaluate("part => getComputedStyle(part).backgroundColor") for part in parts.all()}) == 4
    expect(selected(page)).to_contain_text("Dresden, Saxony, Germany")
    expect(selected(page).get_by_role("row", name="Near the postcode +")).to_be_visible()
    expect(page.locator(".pin")).to_have_text(["1"])
    for drawn in ".uncertainty", ".land", ".town":
        expect(page.locator(drawn).first).to_be_attached()
    assert page.url == url and page.evaluate("localStorage.length + sessionStorage.length + document.cookie") == "0"


def test_a_suggestion_is_chosen_by_keyboard_or_by_mouse(page):
    field, options = page.get_by_role("combobox"), page.get_by_role("option")
    field.fill("Springf")
    expect(options).to_have_count(6)
    field.press("ArrowDown")
    field.press("ArrowDown")
    expect(field).to_have_attribute("aria-activedescendant", options.nth(1).get_attribute("id"))
    label = page.get_by_role("option", selected=True).locator("bdi").inner_text()
    field.press("Enter")
    expect(field).to_have_value(label)
    expect(field).to_have_attribute("aria-expanded", "false")
    expect(selected(page)).to_contain_text(label.removeprefix("Springfield, "))

    field.fill("Dresd")
    options.filter(has_text="Dresden, Saxony").click()
    expect(selected(page)).to_contain_text("Saxony")
    field.fill("Lyo")
    expect(options.first).to_contain_text("Lyon")
    field.press("Escape")
    expect(options).to_have_count(0)


def test_each_place_opens_to_its_own_reasons(page):
    search(page, "Paris")
    expect(page.locator(".pin")).to_have_count(5)
    page.get_by_role("button", name="Texas").press("Enter")
    expect(selected(page)).to_contain_text("Texas")
    expect(selected(page).get_by_role("row", name="Score")).to_be_visible()
    expect(page.locator(".pin.selected")).to_be_in_viewport()


def test_a_house_is_shown_close_up_with_its_reasons(visit, street_server):
    page = visit(f"http://127.0.0.1:{street_server.port}/")
    search(page, "12 Main St, Montpelier VT")
    expect(selected(page)).to_contain_text(re.compile(r"address, ± \d+ m"))
    expect(selected(page).get_by_role("row", name="In the stated region")).to_be_visible()
    expect(page.locator(".town").first).to_contain_text(re.compile(r"^\d+"))


def test_the_map_geocodes_in_reverse_by_click_and_by_keyboard(page):
    search(page, "Montpelier, Vermont")
    pin = page.locator(".pin").first.bounding_box()
    page.mouse.click(pin["x"] - 8, pin["y"] + pin["height"] + 8)
    expect(page.locator("#status")).to_contain_text("places near 44.2")
    expect(selected(page)).to_contain_text(re.compile("Montpelier.*km away"))

    search(page, "Reykjavik, Iceland")
    expect(selected(page)).to_contain_text("Iceland")
    page.get_by_role("application").press("Enter")
    expect(page.locator("#status")).to_contain_text("places near 64.")


def test_errors_and_no_match_are_told_and_pass(page):
    search(page, "a" * 1001)
    expect(page.get_by_role("alert")).to_contain_text("too long")
    search(page, "qzxwv kjhgf")
    expect(page.locator("#status")).to_contain_text("No place found")
    expect(page.locator("#error")).to_be_empty()
    page.context.set_offline(True)
    search(page, "Lyon")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


def test_a_late_answer_is_discarded(page):
    held = []
    page.route("**/geocode?q=Lyon*", lambda route: held.append(route))
    with page.expect_request("**/geocode?q=Lyon*"):
        search(page, "Lyon")
    with page.expect_event("requestfailed", lambda request: "geocode?q=Lyon" in request.url):
        search(page, "Dresden")
    expect(selected(page)).to_contain_text("Dresden")
    held[0].continue_()
    expect(page.locator("#places")).not_to_contain_text("Lyon")


def test_markup_in_an_address_or_a_name_shows_as_text(page):
    def rename_lyon(route):
        answer = route.fetch()
        route.fulfill(response=answer, body=answer.text().replace('"Lyon', f'"{MARKUP}'))

    search(page, f"{MARKUP}, Dresden")
    expect(page.locator("#parts")).to_contain_text("<")
    expect(page.locator("#parts img, #parts b")).to_have_count(0)
    page.route(re.compile("/(geocode|autocomplete|reverse)"), rename_lyon)
    page.get_by_role("combobox").fill("Lyon")
    for shown in "[role=option]", ".place", ".leaflet-tooltip", "#parts":
        expect(page.locator(shown, has_text=MARKUP).first).to_be_attached()
    expect(page.locator("img[src=x], b")).to_have_count(0)
    page.unroute_all(behavior="ignoreErrors")


def test_a_phone_shows_everything_in_one_column(visit, server):
    page = visit(f"http://127.0.0.1:{server.port}/", **PHONE)
    page.get_by_role("button", name="Salmon").tap()
    expect(selected(page)).to_contain_text("Portland")
    boxes = [page.locator(part).bounding_box() for part in ("#search", "#parts", "#map", "#places")]
    assert [box["y"] for box in boxes] == sorted(box["y"] for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_proxy_may_strip_a_prefix_that_the_server_does_not_know(visit, server):
    origin = f"http://127.0.0.1:{server.port}"

    def strip_prefix(route):
        path = route.request.url.removeprefix(origin)
        if not path.startswith("/maps/geo"):
            return route.abort()
        return route.fulfill(response=route.fetch(url=origin + path.removeprefix("/maps/geo")))

    page = visit(f"{origin}/maps/geo", within=origin, proxy=strip_prefix)
    search(page, "Lyon")
    expect(selected(page)).to_contain_text("Lyon")
    assert page.url == f"{origin}/maps/geo/"
    page.unroute_all(behavior="ignoreErrors")


def test_the_policy_allows_no_other_host(client):
    headers = client.get("/").headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert not re.search(r"http|\*|unsafe", headers["content-security-policy"])
    assert headers["referrer-policy"] == "no-referrer"


@pytest.fixture
def tiles():
    """The origin of a tile server, and the path and referrer of each request that it gets."""
    asked = []

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Referer"]))
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as tile_server:
        Thread(target=tile_server.serve_forever).start()
        yield f"http://127.0.0.1:{tile_server.server_port}", asked
        tile_server.shutdown()


def test_a_deployment_with_a_prefix_a_key_and_tiles(visit, tiles):
    tile_origin, asked = tiles
    flags = "--device", "cpu", "--path-prefix", "/geo", "--tile-url", tile_origin + '/{z}/{x}/{y}.png?a="&b'
    with running_server(*flags, WAYPOST_API_KEYS="open-sesame-0123456789") as server:
        url = f"http://127.0.0.1:{server.port}/geo"
        page = visit(url, within=(url, tile_origin))
        search(page, "Lyon")
        expect(page.get_by_role("alert")).to_have_text("This server needs an API key.")
        page.get_by_label("API key").fill("wrong")
        page.get_by_label("API key").press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("does not accept")
        page.get_by_label("API key").fill("open-sesame-0123456789")
        page.get_by_label("API key").press("Enter")
        expect(selected(page)).to_contain_text("Lyon")
    assert asked and all(re.fullmatch(r"(/\d+){3}\.png\?a=%22&b", path) and not referrer for path, referrer in asked)
