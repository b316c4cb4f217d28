"""Nothing is lost to a reload, a lost reply or a restart."""

import pytest

from tests.slow.browser.pages import choosing, expect, lose_one_reply, ready, shoot

pytestmark = pytest.mark.slow


def test_a_table_catches_up_after_a_lost_reply_and_after_a_restart(server, page):
    _, view = server.seat(page, until=choosing("drop"))
    lose_one_reply(page, "**/move*")
    page.click("#controls button")
    expect(page.locator("#title")).to_have_text("Drop one more word")
    ready(page)
    expect(page.locator("#error")).to_be_empty()
    server.stop()
    expect(page.locator("#error")).to_contain_text("does not answer")
    server.start()
    expect(page.locator("#error")).to_be_empty()
    page.click("#controls button")
    expect(page.locator("#title")).to_have_text("Fill the red box")
    assert view["choices"][2]["label"] in page.inner_text("#controls")


def test_the_lobby_keeps_its_games_and_a_dead_link_leads_back_to_it(server, page):
    server.start()
    page.goto(server.address)
    page.select_option("#seat1", "person")
    page.click("#start")
    expect(page.locator("#links a")).to_have_count(2)
    page.reload()
    page.select_option("#seat1", "greedy")
    shoot(page, "lobby")
    page.click("#start")
    page.wait_for_selector("#seats li")
    link = page.url
    page.go_back()
    expect(page.locator("#links a")).to_have_count(3)
    assert page.locator("#links a").first.inner_text() == link
    for dead, reason in ((link[:-4], "a part is missing"), (f"{server.address}/seat/", "no such page")):
        page.goto(dead)
        expect(page.get_by_role("alert")).to_contain_text(reason)
        shoot(page, "dead-link")
        page.get_by_text("Go to the lobby").click()
        expect(page.locator("#links a")).to_have_count(3)


def test_a_move_that_did_not_arrive_says_so_until_the_next_one(server, new_page):
    server.seat(page := new_page(), until=choosing("drop"))
    page.route("**/api/**", lambda route: route.abort())
    page.locator("#controls button").first.click()
    with page.expect_request("**/*seen=*"):  # the page's own polling has failed too
        expect(page.locator("#error")).to_contain_text("does not answer")
    page.route("**/*wait=0", lambda route: route.continue_())
    expect(page.locator("#error")).to_contain_text("did not arrive")
    page.unroute_all()
    for _ in range(2):
        page.wait_for_event("response", lambda response: "seen=" in response.url)
    expect(page.locator("#error")).to_contain_text("did not arrive")
