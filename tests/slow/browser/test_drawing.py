"""Drawing is safe."""

import pytest

from tests.helpers import HOUSE
from tests.play.players import fill_disk, play_until
from tests.slow.browser.pages import choosing, draw, expect, ready, shoot

pytestmark = pytest.mark.slow


def ink(page):
    return page.evaluate("document.getElementById('pad').toDataURL()")


def test_the_pad_stays_put_and_keeps_its_word_when_another_falls_due_in_mid_stroke(server, page):
    sitting, _ = server.seat(page, ("greedy", "greedy"), until=choosing("fill"))
    page.click("#open-easel")
    page.locator("#stock button").nth(3).click()
    place, ahead = page.locator("#pad").bounding_box(), page.inner_text("#stock [aria-pressed='true']")
    draw(page, HOUSE[:1], lift=False)
    due = play_until(sitting, lambda view: view["waiting_for"])["to_draw"][0]["word"]
    expect(page.locator("#title")).to_have_text(f"Your “{due}” is due")
    assert page.locator("#pad").bounding_box() == place
    page.mouse.up()
    assert page.inner_text("#subject").startswith(f"Draw: {ahead} for later")
    for selector in ("#pad", "#done", "#title", "#draw-due"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    shoot(page, "easel")
    page.click("#draw-due")
    assert page.inner_text("#subject").startswith(f"Draw: {due} for the red box")


def test_an_unfinished_drawing_outlasts_another_word_a_reload_and_a_full_disk(server, page, monkeypatch):
    sitting, view = server.seat(page, ("greedy", "greedy"), until=lambda view: view["waiting_for"])
    blank, sketch = ink(page), sitting.sketches[view["to_draw"][0]["number"]]
    draw(page)
    house = ink(page)
    page.locator("#stock button").last.click()
    assert ink(page) == blank != house
    page.locator("#stock button").first.click()
    assert ink(page) == house
    page.reload()
    expect(page.locator("#pad")).to_be_visible()
    assert ink(page) == house
    with monkeypatch.context() as full:
        fill_disk(full, "write_atomically")
        page.click("#done")
        expect(page.locator("#error")).to_contain_text("cannot be saved")
        expect(page.locator("#error")).to_be_in_viewport(ratio=0.99)
        assert (ink(page), sketch.points) == (house, None)
    ready(page)
    with page.expect_response("**/drawing*"):
        page.click("#done")
    assert len(sketch.points) == 10


def test_a_second_tab_shares_an_unfinished_drawing_and_erases_none(server, new_page):
    server.seat(page := new_page(), ("greedy", "greedy"), until=lambda view: view["waiting_for"])
    (tab := page.context.new_page()).goto(page.url)
    expect(tab.locator("#pad")).to_be_visible()
    draw(page)
    house = ink(page)
    tab.locator("#stock button").last.click()
    draw(tab, HOUSE[:1])
    tab.locator("#stock button").first.click()
    page.reload()
    expect(page.locator("#pad")).to_be_visible()
    assert ink(page) == ink(tab) == house
