"""A server to visit, and what people do on its pages. Set PIXO_SHOTS to a folder to keep screenshots."""

import os
import socket
import threading
from pathlib import Path

import uvicorn

from pixo_ai.play.server import create_app
from tests.helpers import HOUSE
from tests.play.players import doodle_materials, play_until

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 720}


class Server:
    def __init__(self, folder):
        self.folder, self.port, self.thread = folder, 0, None

    def start(self, study=None):
        """A second start takes the same port, and knows only what the first has saved."""
        listener, app = (
            socket.create_server(("127.0.0.1", self.port)),
            create_app(doodle_materials(), self.folder, study),
        )
        self.port, self.links = listener.getsockname()[1], app.state.links
        self.address, self.uvicorn = (
            f"http://127.0.0.1:{self.port}",
            uvicorn.Server(uvicorn.Config(app, log_level="error")),
        )
        self.thread = threading.Thread(target=self.uvicorn.run, args=([listener],))
        self.thread.start()

    def stop(self):
        if self.thread:
            self.uvicorn.should_exit = True
            self.thread.join()

    def seat(self, page, agents=("greedy", "random", "random"), until=lambda view: True, knows=False):
        """Open seat 0 of a new game, which has been played up to the first view that `until` accepts."""
        self.start()
        token = self.links.deal(["person", *agents], 0)[0]
        sitting, _ = self.links.find(token)
        view = play_until(sitting, until, knows)
        page.goto(f"{self.address}/seat/{token}")
        wait_for_view(page, view)
        ready(page)
        return sitting, view


def expect(locator):
    from playwright import sync_api  # the fast tests are collected where it is not installed

    return sync_api.expect(locator)


def wait_for_view(page, view):
    page.wait_for_selector(f"body[data-stamp='{view['stamp']}']")


def choosing(phase, from_turn=0):
    return lambda view: view["phase"] == phase and view["choices"] and view["scene"]["turn"] >= from_turn


def shoot(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if os.environ.get("PIXO_SHOTS"):
        size = "phone" if page.viewport_size == PHONE else "desktop"
        page.screenshot(path=Path(os.environ["PIXO_SHOTS"], f"{size}-{name}.png"), animations="disabled")


def stop_time(page):
    """From now on the page's timers run only when the test says so, however loaded the machine is."""
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 120)


def ready(page):
    page.wait_for_selector("[data-moves][aria-disabled='true']", state="detached")


def middle_of(locator):
    locator.evaluate("(element) => element.scrollIntoView({ block: 'nearest' })")
    place = locator.bounding_box()
    return place["x"] + place["width"] / 2, place["y"] + place["height"] / 2


def draw(page, strokes=HOUSE, lift=True):
    sheet = page.locator("#pad").bounding_box()
    for xs, ys in strokes:
        for point, (x, y) in enumerate(zip(xs, ys, strict=True)):
            page.mouse.move(sheet["x"] + (20 + x) * sheet["width"] / 300, sheet["y"] + (20 + y) * sheet["height"] / 300)
            if not point:
                page.mouse.down()
        if lift:
            page.mouse.up()


def count_posts(page):
    """A function that says how many requests which change something the page has begun."""
    page.evaluate("""() => {
        const usual = fetch;
        sessionStorage.posts = 0;
        window.fetch = (path, options) => (options.method === "POST" && sessionStorage.posts++, usual(path, options));
    }""")
    return lambda: int(page.evaluate("sessionStorage.posts"))


def lose_one_reply(page, pattern):
    def lose(route):
        route.fetch()
        route.abort()

    page.route(pattern, lose, times=1)
