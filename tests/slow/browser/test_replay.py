from pathlib import Path

import pytest

from tests.slow.browser.pages import DESKTOP, PHONE, shoot

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("data", "viewport"), [("embedded", PHONE), ("doodles", DESKTOP)])
def test_a_replay_steps_to_the_end_and_names_stay_text(new_page, pixo, tmp_path, data, viewport):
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
    path.write_text(
        path.read_text().replace(
            '"greedy"', '"</script><img src=x onerror=alert(1)> with a name that takes some lines"'
        )
    )
    pixo("replay", path, "--seat", 1)
    (page := new_page(viewport)).goto(path.with_suffix(".html").absolute().as_uri())
    assert page.evaluate("seat.selectedIndex") == 1
    places = set()
    for _ in range(60):
        page.keyboard.press("ArrowRight")
        places.add(page.evaluate("JSON.stringify(next.getBoundingClientRect())"))
        if "fills" not in page.inner_text("#text"):
            assert "%" not in page.locator("#beliefs li").nth(1).inner_text()  # the box that seat 1 draws for
    assert len(places) == 1
    while "opens" not in page.inner_text("#text"):
        page.click("#back")
    place = page.locator("#step").input_value()
    page.focus("#seat")
    page.select_option("#seat", index=2)
    page.keyboard.press("ArrowRight")
    assert int(page.locator("#step").input_value()) == int(place) + 1
    page.locator("#step").press("ArrowLeft")
    assert (page.locator("#step").input_value(), page.evaluate("seat.selectedIndex")) == (place, 2)
    assert "%" in page.inner_text("#beliefs")
    assert "<img src=x" in page.inner_text("#seats")
    assert bool(page.locator("#board image").count()) == (data == "doodles")
    shoot(page, f"replay-{data}")
    page.locator("#step").press("End")
    assert "wins!" in page.inner_text("#text")
    page.goto((tmp_path / "run/report.html").as_uri())
    assert set(page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")) == {True}
    shoot(page, f"report-{data}")
