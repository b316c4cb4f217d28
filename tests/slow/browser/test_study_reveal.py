import pytest

from pixo_ai.drawings.source import Source
from pixo_ai.play.studies.reveal import RevealMaterials
from pixo_ai.play.studies.study import StudyPlan
from pixo_ai.tasks.reveal.rules import RevealRules
from tests.reveal.parts import untrained_eyes
from tests.slow.browser.pages import count_posts, expect, lose_one_reply, middle_of, ready, shoot, stop_time

pytestmark = pytest.mark.slow


@pytest.fixture
def begin(server, tmp_path, monkeypatch):
    monkeypatch.setattr("pixo_ai.play.studies.reveal.USUAL_AGENTS", ("fixed", "stopping", "oracle"))

    def begin(page, pattern, **terms):
        source, eyes = Source("doodles", per_word=30), untrained_eyes(tmp_path / "eyes", pattern)
        materials = RevealMaterials(source, RevealRules.of(pattern, **terms), eyes)
        monkeypatch.setattr("tests.slow.browser.pages.doodle_materials", lambda: materials)
        server.start(StudyPlan(2, 0, "pilot"))
        page.goto(server.address)
        ready(page)
        shoot(page, f"reveal-{pattern}-welcome")
        page.click("#start")
        at(page, 0)
        return next(iter(server.links.people.values()))

    return begin


def at(page, version):
    page.wait_for_selector(f"#form[data-version='{version}']")
    ready(page)


def test_a_person_uncovers_cells_by_pointer_and_by_key_and_gets_a_score(begin, page):
    participant = begin(page, "grid4", cost=0.4)
    page.fill("#word", "su")
    page.dblclick("[data-region='5']")
    at(page, 1)
    lose_one_reply(page, "**/answer")
    page.get_by_role("button", name="Uncover part 10").press("Enter")
    at(page, 2)
    expect(page.locator("#price")).to_contain_text("cost 5 points")
    expect(page.locator(".cover")).to_have_count(14)
    expect(page.locator("#word")).to_have_value("su")
    for selector in ("#sheet", "#price", "#guess"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    shoot(page, "reveal-grid4")
    page.fill("#word", "sun")
    page.click("#guess")
    at(page, 3)
    expect(page.locator(".cover")).to_have_count(16)
    page.click("#pass")
    expect(page.locator("#scores tr")).to_have_count(4)
    shoot(page, "reveal-thanks")
    assert [(line["open"], line["guess"]) for line in participant.moves[2:]] == [([5, 9], "sun"), ([], None)]


def test_strokes_appear_at_a_button_and_a_budget_holds_the_guess_back(begin, new_page):
    participant = begin(page := new_page(), "strokes", budget=2)
    for version in (1, 2):
        expect(page.locator("#guess")).to_be_disabled()
        page.dblclick("#more")
        at(page, version)
    expect(page.locator("#more")).to_be_disabled()
    expect(page.locator("#price")).to_have_text("Now guess.")
    shoot(page, "reveal-strokes")
    page.click("#pass")
    at(page, 3)
    assert participant.moves[-1]["opened"] == 0.25


def test_a_double_click_on_a_word_uncovers_nothing(begin, new_page):
    begin(page := new_page({"width": 390, "height": 400}), "grid4")
    page.click("#browse summary")
    page.evaluate("scrollTo(0, 9999)")
    word, posts = page.locator("#vocabulary button").first, count_posts(page)
    spot = middle_of(word)
    page.mouse.click(*spot)
    expect(page.locator("#word")).to_have_value(word.text_content())
    cell = page.locator(".cover").first  # wherever the page has scrolled to, a cell is now under the pointer
    cell.dispatch_event("click", {"detail": 2, "clientX": spot[0], "clientY": spot[1]})
    ready(page)
    assert posts() == 0


@pytest.mark.parametrize(("pattern", "control"), [("strokes", "#more"), ("grid4", "[data-region='5']")])
def test_a_second_enter_does_not_spend_the_guess(begin, new_page, pattern, control):
    participant = begin(page := new_page(), pattern)
    page.fill("#word", "sun")
    page.locator(control).press("Enter")
    at(page, 1)
    page.keyboard.press("Enter")
    ready(page)
    assert all("region" in line for line in participant.moves)


def test_more_stays_under_the_thumb_and_counts_clicks_that_are_300_ms_apart(begin, page):
    participant = begin(page, "strokes", cost=0.37)
    place, spot = page.locator("#more").bounding_box(), middle_of(page.locator("#more"))
    stop_time(page)
    page.mouse.move(*spot)
    for count in (1, 2, 3):  # as the system counts clicks that come within half a second
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.clock.run_for(300)
    page.clock.resume()
    at(page, 3)
    assert [line["region"] for line in participant.moves] == [0, 1, 2]
    assert page.locator("#more").bounding_box() == place


def test_quick_clicks_on_several_cells_wait_for_a_slow_server(begin, new_page):
    participant, held = begin(page := new_page(), "grid4"), []
    page.route("**/answer", lambda route: held.append(route), times=1)
    for region in (0, 5, 10):
        page.mouse.click(*middle_of(page.locator(f"[data-region='{region}']")))
    held[0].continue_()
    at(page, 3)
    assert [line["region"] for line in participant.moves] == [0, 5, 10]
