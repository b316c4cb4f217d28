from pathlib import Path

import pytest

import pixo_ai
from tests.language.stub import first_option
from tests.slow.browser.pages import DESKTOP, PHONE, shoot

pytestmark = pytest.mark.slow
HOSTILE = "</pre></script><img src=x onerror=alert(1)> " + "long" * 60


@pytest.mark.parametrize("task", [{"field": "greedy", "max_turns": 12}, {"task": "reveal"}], ids=["board", "reveal"])
def test_a_replay_shows_transcripts_and_a_models_text_stays_text(new_page, pixo, stub, no_pictures, task):
    stub.answer = lambda request: first_option(request) if len(request["messages"]) > 2 else HOSTILE
    pixo_ai.compare(stub.agent(sees="pictures"), data="doodles", split="play_val", games=2, out="run", **task)
    record = min(Path("run/games").glob("*.jsonl"))
    pixo("replay", record)
    for viewport in (DESKTOP, PHONE):
        (page := new_page(viewport)).goto(record.with_suffix(".html").absolute().as_uri())
        with_picture = page.locator(".transcript:visible:has(img)")
        for _ in range(20):
            if not with_picture.count():
                page.click("#next-said")
        transcript = with_picture.first
        transcript.get_by_text("What it was asked").click()
        assert HOSTILE in transcript.inner_text()
        assert "2 call(s), 200 tokens in and 14 out" in transcript.inner_text()
        assert transcript.locator("img").first.evaluate("(image) => image.naturalWidth") == 224
        shoot(page, f"transcript-{task.get('task', 'board')}-{viewport['width']}")
