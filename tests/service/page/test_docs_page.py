"""The page at /docs, in a browser."""

from playwright.sync_api import expect

from tests.server import running_server


def test_a_request_can_be_tried_under_a_prefix_with_a_key_and_no_other_host(browser):
    with running_server("--path-prefix", "/geo", "--api-keys", "secret") as server, browser.new_context() as context:
        base, page = f"http://127.0.0.1:{server.port}/geo/", context.new_page()
        urls, errors = [], []
        page.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(base + "docs")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.get_by_role("textbox").first.fill("secret")
        page.get_by_role("button", name="Apply credentials").first.click()
        page.get_by_role("button", name="Close", exact=True).last.click()
        page.locator("#operations-Addresses-geocode .opblock-summary-control").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("FeatureCollection")
    assert ([url for url in urls if not url.startswith(base)], errors) == ([], [])
