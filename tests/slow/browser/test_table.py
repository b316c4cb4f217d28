"""A game can be followed, from the lobby to its replay."""

import json

import pytest

from pixo_ai import read_drawings
from pixo_ai.play.table.seat_view import seat_view
from pixo_ai.tasks.board.game.checking import check_record, read_record
from pixo_ai.tasks.board.game.geometry import COLOUR_NAMES
from tests.play.players import pictures_in, play_until, public_pictures, word_in
from tests.slow.browser.pages import PHONE, choosing, draw, expect, ready, shoot, stop_time, wait_for_view

pytestmark = pytest.mark.slow


def in_view(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector).first).to_be_in_viewport(ratio=0.99)


def say(page, word):
    ready(page)
    page.fill("#word", word)
    page.press("#word", "Enter")


def test_a_wrong_guess_is_told_in_the_prompt_and_stays_at_its_box(server, page):
    sitting, view = server.seat(page, ("random",) * 5, until=choosing("guess", 12))
    box = view["choices"][0]["box"]
    page.click(f"[data-action='{view['choices'][0]['action']}']")
    say(page, "zebra")
    expect(page.locator("#error")).to_contain_text("not one of this game's words")
    in_view(page, "#title", "#word", "#pass", "#error")
    shoot(page, "error")
    ready(page)
    page.click("#advise")
    expect(page.locator("#hint")).to_contain_text("pretrained")
    in_view(page, "#title", "#word", "#hint")
    page.click("[data-opens='word-list']")
    page.fill("#find", (wrong := "sun" if word_in(sitting, box) != "sun" else "star"))
    shoot(page, "words")
    page.click("#vocabulary button:visible")
    page.click("#guess")
    expect(page.locator("#news li").first).to_contain_text(f"You: “{wrong}” at {COLOUR_NAMES[box]}, wrong")
    expect(page.locator("#zoom")).to_be_hidden()
    in_view(page, "#news li", f".box[data-box='{box}'] .misses", ".bubble")
    ready(page)
    shoot(page, "wrong")
    page.click(f".box[data-box='{box}']")
    expect(page.locator("#zoom .refuted")).to_contain_text(wrong)
    assert page.locator("#zoom .sheet > *").first.bounding_box()["width"] > 120
    shoot(page, "zoom")


def test_a_right_guess_shows_its_points_the_whole_drawing_and_the_pawns_moving(server, page):
    sitting, view = server.seat(page, until=choosing("guess", 9))
    choice = view["choices"][0]
    box, points = choice["box"], 4 - view["scene"]["boxes"][choice["box"]]["open_doors"].bit_count()
    word, pictures = word_in(sitting, box), sitting.pictures(sitting.game["drawing"][box])
    page.click(f"[data-action='{choice['action']}']")
    shoot(page, "guess")
    page.evaluate("""() => {
        const usual = Element.prototype.animate;
        window.walks = [];
        Element.prototype.animate = function (path, time) {
            walks.push([this.textContent, path.length]);
            return usual.call(this, path, time);
        };
    }""")
    sitting.pace = 1000
    stop_time(page)
    say(page, f"the {word}s")
    expect(page.locator("#reveal")).to_contain_text(f"{word}You +{points}")
    assert page.locator("#reveal img").evaluate_all("(images) => images.map((image) => image.src)") == pictures
    expect(page.locator(f".bubble.right[data-box='{box}']")).to_have_text(f"✓ {word} +{points}")
    expect(page.locator("#news li").first).to_contain_text(f"right: +{points}")
    assert ["0", points + 1] in page.evaluate("walks")
    in_view(page, "#reveal")
    shoot(page, "right")
    page.clock.run_for(3000)
    expect(page.locator("#reveal")).to_be_hidden()


def test_a_discarded_drawing_is_shown_too_and_its_drawer_is_offered_a_new_card(server, page):
    sitting, _ = server.seat(page, ("random", "random"), until=choosing("guess", 15))
    view = play_until(sitting, lambda view: any(outcome["seat"] is None for outcome in view["outcomes"]))
    (word,) = [outcome["word"] for outcome in view["outcomes"] if outcome["seat"] is None]
    expect(page.locator("#reveal")).to_contain_text(f"{word}Nobody named it")
    assert view["phase"] == "fill"
    expect(page.locator("#rule")).to_contain_text("A new card keeps you away")
    shoot(page, "refill")


def test_a_click_opens_a_door_on_a_desktop_and_enlarges_the_box_on_a_phone(server, page):
    sitting, view = server.seat(page, until=choosing("door"))
    sitting.game["open_doors"][1] = sitting.game["seen_doors"][1] = 15 - (1 << sitting.game["face"])
    page.click(".box[data-box='1']")
    if page.viewport_size == PHONE:
        expect(page.locator("#zoom")).to_contain_text("The blue box")
        assert sitting.version == view["version"]
        page.get_by_role("button", name="Open blue").click()
    expect(page.locator("#title")).to_have_text("Guessing round at the blue box!")
    shoot(page, "round")


def test_the_prompt_names_the_box_and_explains_only_what_is_on_offer(server, page):
    sitting, _ = server.seat(page, ("greedy",) * 3, until=choosing("drop"))
    shoot(page, "drop")
    for phase, turn, title, told, untold in [
        ("fill", 0, "Fill the red box", "Choose the word", "new card"),
        ("road", 0, "Turn the red box", "blocks the shortcut", "joker"),
        ("door", 1, "open that door", "Then you may guess", "closing"),
    ]:
        view = play_until(sitting, choosing(phase, turn))
        wait_for_view(page, view)
        assert (title in page.inner_text("#title"), told in page.inner_text("#rule")) == (True, True), phase
        assert untold not in page.inner_text("#rule")
        in_view(page, "#controls .choices", "#rule")
        shoot(page, f"{phase}-{turn}")
    page.click("[data-opens='help']")
    assert all(text in page.inner_text("#help") for text in ("joker box", "greedy: opens"))
    shoot(page, "help")


def test_the_end_shows_the_drawings_and_leads_to_the_replay(server, page):
    server.seat(page, until=lambda view: view["phase"] == "over", knows=True)
    expect(page.locator("#title")).to_have_text("You win!")
    expect(page.locator("#gallery .own").first).to_contain_text("The eyes saw: house")
    assert page.locator("#gallery .others img").count() > 12
    in_view(page, "#replay", "#again", "#gallery .own")
    shoot(page, "end")
    page.click("#replay")
    expect(page.locator("#text")).to_have_text("The cards are dealt.")
    page.locator("#step").press("End")
    expect(page.locator("#text")).to_have_text("person (seat 0) wins!")


def test_two_people_play_by_keyboard_from_the_lobby_to_the_win_and_nothing_hidden_reaches_a_seat(server, new_page):
    server.start()
    (lobby := new_page()).goto(server.address)
    lobby.select_option("#seat1", "person")
    lobby.select_option("#pace", "0")
    lobby.click("#start")
    expect(lobby.locator("#links a")).to_have_count(2)
    links, pages, traffic = lobby.locator("#links a").all_inner_texts(), [new_page(PHONE), lobby], []
    sitting, _ = server.links.find(links[0].split("/")[-1])

    def overhear(route):
        body = (response := route.fetch()).body().decode()
        with sitting.lock:
            traffic.append((body, pictures_in(body) and pictures_in(json.loads(body)) - public_pictures(sitting, 0)))
        route.fulfill(response=response)

    pages[0].route("**/api/**", overhear)
    for page, link in zip(pages, links, strict=True):
        page.goto(link)
    while not sitting.is_over:
        with sitting.lock:
            seat = [*sitting.overdue(), sitting.game["seat"]][0]
            view = seat_view(sitting, seat) if seat < len(pages) and not sitting.is_over else None
        if view is None:
            pages[0].wait_for_event("response")
            continue
        wait_for_view(page := pages[seat], view)
        ready(page)
        with page.expect_response(lambda response: response.request.method == "POST") as answer:
            if view["waiting_for"]:
                page.click("#draw-due")
                draw(page)
                page.click("#done")
            elif view["phase"] in ("guess", "round"):
                box = int(page.get_attribute(".box.chosen", "data-box"))
                page.keyboard.type(f"{word_in(sitting, box)}\n")
            else:
                page.keyboard.press("Enter")
        assert answer.value.ok, answer.value.text()
    expect(pages[0].locator("#gallery")).to_be_visible()
    pages[0].unroute_all(behavior="wait")
    check_record(record := read_record(sitting.record_path))
    assert [len(stroke[0]) for stroke in read_drawings(server.folder / "drawings")[0].strokes] == [6, 4]
    everything = "".join(body for body, _ in traffic)
    assert "data:image" in everything
    assert not [hidden for _, hidden in traffic if hidden]
    ids = [line["drawing"] for line in record.lines if line["event"] == "fill"]
    secrets = [*ids, str(record.lines[0]["seed"]), links[1].split("/")[-1]]
    assert not [secret for secret in secrets if secret in everything]


def test_a_message_leaves_the_guess_field_free_above_a_phones_keyboard(server, new_page):
    server.seat(page := new_page({"width": 390, "height": 400}), until=choosing("guess"))
    expect(page.locator("#label")).to_be_in_viewport(ratio=0.99)
    page.fill("#word", "umbrela stand")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_be_in_viewport(ratio=0.99)
    ready(page)
    shoot(page, "keyboard")
    expect(page.locator("#word")).to_be_in_viewport(ratio=0.99)
    message, field = (page.locator(selector).bounding_box() for selector in ("#messages", "#word"))
    assert message["y"] + message["height"] < field["y"]


def test_the_search_in_words_reads_as_a_guess_does(server, new_page):
    server.seat(page := new_page())
    page.get_by_role("button", name="Words").click()
    page.fill("#find", "the houses")
    expect(page.locator("#vocabulary button:visible")).to_have_text(["house"])
