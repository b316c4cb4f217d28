"""One gesture is one move."""

import pytest

from pixo_ai.play.studies.study import StudyPlan
from tests.slow.browser.pages import choosing, count_posts, draw, expect, middle_of, ready, stop_time

pytestmark = pytest.mark.slow


def click_twice(page, selector, has_answered):
    """The worst case: the reply has rebuilt the page before the second click, which comes 250 ms after the first."""
    ready(page)
    posts, button = count_posts(page), page.locator(selector).first
    stop_time(page)
    page.mouse.click(*middle_of(button))
    has_answered()
    page.clock.run_for(250)
    page.mouse.click(*middle_of(button))
    assert posts() == 1
    page.clock.resume()
    ready(page)
    expect(page.locator("#error")).to_be_empty()


def moved_on(page, view):
    return lambda: expect(page.locator("body")).to_have_attribute("data-stamp", str(view["stamp"] + 1))


@pytest.mark.parametrize("phase", ["drop", "roll"])
def test_a_double_click_is_one_move(server, page, phase):
    sitting, view = server.seat(page, until=lambda view: view["phase"] == phase and not view["waiting_for"])
    click_twice(page, "#controls button", moved_on(page, view))
    assert sitting.version == view["version"] + 1


def test_a_held_enter_is_one_move(server, page):
    sitting, view = server.seat(page, until=choosing("drop"))
    posts = count_posts(page)
    page.keyboard.down("Enter")
    moved_on(page, view)()
    ready(page)
    page.keyboard.down("Enter")  # a repeat, since the key has not come up
    assert (posts(), sitting.version) == (1, view["version"] + 1)
    page.keyboard.up("Enter")
    page.keyboard.press("Enter")
    assert posts() == 2


def test_a_double_click_on_done_hands_in_one_drawing(server, page):
    server.seat(page, ("greedy", "greedy"), until=lambda view: view["waiting_for"])
    first = page.inner_text("#subject")
    draw(page)
    click_twice(page, "#done", lambda: expect(page.locator("#subject")).not_to_have_text(first))


def test_a_double_click_deals_one_game(server, page):
    server.start()
    page.goto(server.address)
    page.select_option("#seat1", "person")
    click_twice(page, "#start", lambda: expect(page.locator("#links a")).to_have_count(2))
    assert len(list((server.folder / "games").iterdir())) == 1


def test_a_double_click_passes_on_one_view_of_a_study(server, page):
    server.start(StudyPlan(2, 0))
    page.goto(f"{server.address}/study/{(token := server.links.enrol(None, None, False))}")
    page.wait_for_selector("#form[data-version='0']")
    click_twice(page, "#pass", lambda: expect(page.locator("#form")).to_have_attribute("data-version", "1"))
    assert len(server.links.find(token).moves) == 1


def test_the_second_half_of_a_click_on_start_does_not_answer_the_page_that_it_opened(server, page):
    server.start(StudyPlan(2, 0))
    page.goto(server.address)
    ready(page)
    stop_time(page)
    page.click("#start")
    page.wait_for_selector("#form[data-version='0']")
    posts = count_posts(page)
    page.clock.run_for(250)
    page.mouse.click(*middle_of(page.locator("#pass")))
    assert posts() == 0
