from dataclasses import replace

import pytest

from pixo_ai.play.studies.study import StudyPlan
from tests.slow.browser.pages import expect, lose_one_reply, ready, shoot

pytestmark = pytest.mark.slow
PLAN = StudyPlan(
    1, 0, "pilot", "Name the <b>thing</b>.\n\nTake your time.", "You may stop at any time.", "DONE7", "PID"
)


def answer(page, version, word):
    page.wait_for_selector(f"#form[data-version='{version}']")
    ready(page)
    page.keyboard.type(f"{word}\n")


def test_a_participant_consents_loses_replies_and_a_server_and_is_still_one_who_finishes(server, page):
    server.start(PLAN)
    page.goto(f"{server.address}/?PID=P17")
    expect(page.locator("#instructions")).to_contain_text("<b>thing</b>")
    shoot(page, "welcome")
    page.click("#start")
    expect(page.locator("#error")).to_contain_text("consent")
    page.check("#agree")
    lose_one_reply(page, "**/api/studies")
    page.click("#start")
    answer(page, 0, "a sun")
    page.wait_for_selector("#form[data-version='1']")
    page.go_back()
    page.get_by_role("button", name="Go on").click()
    lose_one_reply(page, "**/answer")
    answer(page, 1, "Stars")
    page.wait_for_selector("#form[data-version='2']")
    ready(page)
    expect(page.locator("#error")).to_be_empty()
    for selector in ("#sheet", "#word", "#pass"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    page.click("#browse summary")
    shoot(page, "study")
    page.click("#vocabulary button:text-is('fish')")
    server.stop()
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("does not answer")
    server.start(PLAN)
    expect(page.locator("#error")).to_contain_text("give it again")
    answer(page, 2, "")
    answer(page, 3, "clock")
    expect(page.locator("#completion")).to_have_text("DONE7")
    shoot(page, "thanks")
    (participant,) = server.links.people.values()
    assert [line["guess"] for line in participant.moves] == ["sun", "star", "fish", "clock"]
    assert server.links.codes == {"P17"}


def test_two_people_can_share_a_browser_if_they_say_so(server, new_page):
    server.start(StudyPlan(1, 0))
    page = new_page()
    for is_other, participants in ((False, 1), (False, 1), (True, 2)):
        page.goto(server.address)
        if is_other:
            page.click("#other")
        page.click("#start")
        page.wait_for_selector("#form[data-version='0']")
        assert len(server.links.people) == participants


def test_start_in_an_outage_goes_on_by_itself_but_never_under_another_consent_text(server, new_page):
    server.start(PLAN)
    (page := new_page()).goto(server.address)
    page.check("#agree")
    server.stop()
    page.click("#start")
    expect(page.locator("#error")).to_contain_text("goes on when it is back")
    server.start(replace(PLAN, consent="We keep your answers for ever."))
    expect(page.locator("#error")).to_contain_text("read it again")
    expect(page.locator("#consent-text")).to_contain_text("for ever")
    expect(page.locator("#agree")).not_to_be_checked()
    assert not server.links.people
    page.check("#agree")
    page.click("#start")
    page.wait_for_selector("#form[data-version='0']")


def test_after_a_failed_go_on_the_next_person_can_still_be_somebody_else(server, new_page):
    server.start(StudyPlan(1, 0))
    (page := new_page()).goto(server.address)
    page.click("#start")
    page.wait_for_selector("#form[data-version='0']")
    page.goto(server.address)
    page.route("**/api/studies", lambda route: route.abort())
    page.click("#start")
    expect(page.locator("#error")).to_contain_text("does not answer")
    page.reload()
    expect(page.locator("#start")).to_have_text("Go on")
    expect(page.locator("#other")).to_be_visible()


def test_the_way_back_to_the_lobby_keeps_the_participants_code(server, new_page):
    server.start(StudyPlan(1, 0))
    (page := new_page()).goto(f"{server.address}/?participant=P17")
    page.click("#start")
    page.wait_for_selector("#form[data-version='0']")
    expect(page.locator("#label")).to_be_visible()
    server.stop()
    server.start(StudyPlan(1, 1))
    page.reload()
    page.get_by_role("link", name="Go to the lobby").click()
    expect(page.locator("#saved")).to_contain_text("P17")
