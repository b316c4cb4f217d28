"""The pages, in headless Chromium. Set PIXO_SHOTS to a folder to keep screenshots."""

import base64
import io
import json
import os
import shutil
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import uvicorn
from PIL import Image

from pixo_ai import read_drawings
from pixo_ai.game.checking import check_record, read_record
from pixo_ai.play.materials import Materials
from pixo_ai.play.server import StudyPlan, create_app
from pixo_ai.play.sitting import warm_up
from pixo_ai.sketches.source import Source
from pixo_ai.views.board import quadrant_pictures, sheet_of
from tests.helpers import HOUSE

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_deal")]
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"width": 375, "height": 740}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(executable_path=program, args=FLAGS, chromium_sandbox=not is_root)


@pytest.fixture
def new_page(browser):
    pages, errors = [], []

    def new(viewport=None):
        pages.append(page := browser.new_page(viewport=viewport or {"width": 1280, "height": 860}))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: errors.append(dialog.message))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("http://127.0.0.1", "data:", "file:")) or errors.append(request.url)
            ),
        )
        return page

    yield new
    for page in pages:
        page.close()
    assert not errors


def shoot(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if os.environ.get("PIXO_SHOTS"):
        page.screenshot(path=Path(os.environ["PIXO_SHOTS"], f"{name}.png"), full_page=True)


@contextmanager
def serving(folder, study=None):
    warm_up(materials := Materials(Source("doodles")))
    app = create_app(materials, folder, study)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", app.state.links
        finally:
            server.should_exit = True
            thread.join()


def deal(page, address, *seats):
    page.goto(address)
    page.wait_for_selector("#seat0")
    page.select_option("#players", str(len(seats)))
    page.select_option("#pace", "0")
    for seat, name in enumerate(seats):
        page.select_option(f"#seat{seat}", name)
    shoot(page, "lobby")
    page.click("#start")


def draw_house(page):
    page.locator("#pad").scroll_into_view_if_needed()
    sheet = page.locator("#pad").bounding_box()
    for xs, ys in HOUSE:
        for point, (x, y) in enumerate(zip(xs, ys, strict=True)):
            page.mouse.move(sheet["x"] + (20 + x) * sheet["width"] / 300, sheet["y"] + (20 + y) * sheet["height"] / 300)
            if not point:
                page.mouse.down()
        page.mouse.up()


def refresh(page):
    """The page drops an answer if its own poll has asked since, and would then still show the last move's buttons."""
    page.evaluate("async () => { let mine; do { mine = asked + 1; await update(); } while (asked !== mine); }")


def take_turn(page, name, word_at=lambda box: "sun"):
    """Make one move if one is due: the drawing with the mouse, and all else with the keyboard."""
    refresh(page)
    view = page.evaluate("view")
    if any(entry["in_box"] for entry in view["to_draw"]) and not view["choices"]:
        draw_house(page)
        shoot(page, f"{name}-draw")
        with page.expect_response("**/drawing"):
            page.click("#done")
    elif page.locator("#controls button").count():
        if page.locator("#word").count():
            page.keyboard.type(word_at(page.evaluate("target.box")))
            if view["scene"]["turn"] in range(9, 16):
                shoot(page, f"{name}-guess")
        with page.expect_response("**/move") as answer:
            page.keyboard.press("Enter")
        assert answer.value.ok, answer.value.text()


def test_a_person_draws_reloads_and_plays_to_the_win(new_page, tmp_path):
    with serving(tmp_path) as (address, links):
        deal(page := new_page(), address, "person", "random", "random", "random")
        page.wait_for_selector("#controls button")
        ((sitting, _),) = links.places.values()
        page.click("#advise")
        page.wait_for_selector("text=pretrained would choose")
        page.reload()
        page.wait_for_selector("#controls button")
        has_reloaded = False
        while not sitting.is_over:
            take_turn(page, "desk", lambda box: sitting.table.setup.words[sitting.game["word"][box]])
            if sitting.game["turn"] > 4 and not has_reloaded:
                refresh(page)
                before, has_reloaded = page.evaluate("view"), True
                page.reload()
                page.wait_for_selector("#story li")
                assert page.evaluate("view") == before
        page.wait_for_selector("#title:has-text('win')")
        shoot(page, "desk-end")
    check_record(record := read_record(next((tmp_path / "games").iterdir())))
    assert has_reloaded
    assert ("You win" in page.inner_text("#title")) == (record.lines[-1]["winner"] == 0)
    assert [len(stroke[0]) for stroke in read_drawings(tmp_path / "drawings")[0].strokes] == [6, 4]


def test_two_people_play_and_nothing_hidden_reaches_a_seat(new_page, tmp_path):
    with serving(tmp_path) as (address, links):
        deal(lobby := new_page(), address, "person", "person", "tactician", "pretrained")
        lobby.wait_for_selector("#links a")
        pages, traffic = [new_page(PHONE), new_page()], []

        def keep(route):
            traffic.append((route.request.url, (response := route.fetch()).body().decode()))
            route.fulfill(response=response)

        pages[0].route("**/*", keep)
        for page, link in zip(pages, lobby.locator("#links a").all_inner_texts(), strict=True):
            page.goto(link)
            page.wait_for_selector("#seats li")
        sitting, _ = next(iter(links.places.values()))
        while not sitting.is_over:
            for page, name in zip(pages, ("phone", "second"), strict=True):
                take_turn(page, name)
        pages[0].unroute_all(behavior="wait")
        other_token = list(links.places)[1]
    lines, everything = sitting.record(), "".join(body for _, body in traffic)
    points = {one.key_id: one.points for one in (*read_drawings("doodles"), *read_drawings(tmp_path / "drawings"))}
    shown, hidden, boxes, face = set(), set(), {}, None
    for line in lines:
        face = line.get("face", face)
        if line["event"] == "fill" and line["drawing"] in points:
            boxes[line["box"]] = quadrant_pictures(sheet_of(points[line["drawing"]]))
            (shown if line["drawer"] == 0 else hidden).update(boxes[line["box"]])
        elif line["event"] == "door":
            shown.add(boxes[line["box"]]["PIXO".index(face)])
    inked = [
        picture
        for picture in hidden - shown
        if Image.open(io.BytesIO(base64.b64decode(picture.split(",")[1]))).getextrema()[0] < 255
    ]
    assert len(inked) > 10
    assert any(picture in everything for picture in shown & hidden)
    assert not [secret for secret in (*inked, *points, str(lines[0]["seed"]), other_token) if secret in everything]
    own = {sitting.table.setup.words[sketch.word] for sketch in sitting.sketches.values() if sketch.seat == 0}
    for url, body in traffic:
        if "/api/" in url and not url.endswith("/table"):
            view = json.loads(body)
            heard = " ".join(view.pop("story"))
            said = {word for box in view["boxes"] for word in box.pop("wrong", ())}
            assert said <= {line["word"] for line in lines if line["event"] == "guess" and not line["correct"]}
            assert not [word for word in set(sitting.table.setup.words) - own if f'"{word}"' in json.dumps(view)]
            assert all(word not in heard.replace(f"guesses “{word}”", "") for word in sitting.table.setup.words)


def test_a_participant_finishes_a_study(new_page, tmp_path):
    with serving(tmp_path, StudyPlan(2, 0)) as (address, _):
        (page := new_page(PHONE)).goto(address)
        page.click("#start")
        for version in range(8):
            page.wait_for_selector(f"#form[data-version='{version}']")
            if version == 1:
                shoot(page, "study")
            page.keyboard.type("Sun\n")
        page.wait_for_selector("text=Thank you")
    assert [json.loads(line)["guess"] for line in next((tmp_path / "studies").iterdir()).read_text().splitlines()] == [
        "sun"
    ] * 8


@pytest.mark.parametrize("data", ["embedded", "doodles"])
def test_a_replay_steps_to_the_end_and_names_stay_text(new_page, pixo, tmp_path, data):
    pixo(
        "compare",
        "agents=[greedy,tactician,information]",
        "games=40",
        "records=1",
        f"data={data}",
        "data.split=play_val",
        "out=run",
    )
    path = min(Path("run/games").iterdir())
    path.write_text(path.read_text().replace('"greedy"', '"</script><img src=x onerror=alert(1)>"'))
    pixo("replay", path)
    (page := new_page()).goto(path.with_suffix(".html").absolute().as_uri())
    for _ in range(60):
        page.keyboard.press("ArrowRight")
    while "opens" not in page.inner_text("#text"):
        page.click("#back")
    assert "%" in page.inner_text("#beliefs")
    assert "<img src=x" in page.inner_text("#seats")
    assert bool(page.locator("#board image").count()) == (data == "doodles")
    shoot(page, f"replay-{data}")
    page.locator("#step").press("End")
    assert "wins!" in page.inner_text("#text")
    page.goto((tmp_path / "run/report.html").as_uri())
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 3
    shoot(page, f"report-{data}")
