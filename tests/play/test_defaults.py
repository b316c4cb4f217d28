"""What the table takes where no drawings or eyes are named."""

import pytest

from pixo_ai.cli.main import parser
from pixo_ai.cli.play import choices_of, study_plan
from pixo_ai.core.models import model_named, using_versions
from pixo_ai.drawings.source import Source
from pixo_ai.play import defaults
from pixo_ai.play.defaults import Begun
from pixo_ai.play.hosting import materials_for
from pixo_ai.play.studies.files import begun_study
from pixo_ai.play.studies.study import StudyPlan
from pixo_ai.play.table.materials import BoardMaterials
from pixo_ai.play.table.resuming import resume
from pixo_ai.play.table.sitting import Sitting
from tests.play.players import look, play_until, sit


@pytest.fixture
def nothing_named(monkeypatch, tmp_path):
    """Materials as `pixo play` makes them with no flags and no download, but of three words."""
    few = {"generated": Source("generated", ("sun", "star", "ladder")), "doodles": Source("doodles")}
    monkeypatch.setattr(defaults, "fetched_folder", lambda: tmp_path)
    monkeypatch.setattr(defaults, "Source", few.__getitem__)
    return lambda begun=None: BoardMaterials(None, begun=begun)


def test_a_newcomer_gets_generated_drawings_and_is_told_so(start, nothing_named):
    client = start(materials=(materials := nothing_named()))
    (link,), _ = sit(client, "person", "greedy", "greedy")
    assert (materials.source.name, materials.eyes) == ("generated", "keen")
    assert "generated" in client.get("/api/lobby").json()["notice"]
    assert "generated" in look(client, link + "/table")["notice"]


@pytest.mark.usefixtures("one_deal")
@pytest.mark.parametrize("agents", [2, 5])
def test_a_game_that_was_dealt_with_other_defaults_goes_on(client, start, nothing_named, agents):
    (link,), sitting = sit(client, "person", *["greedy"] * agents)
    play_until(sitting, lambda view: view["phase"] == "roll")
    assert look(start(materials=nothing_named()), link) == look(client, link)


@pytest.mark.parametrize("name", [None, "pilot"])
def test_a_study_that_was_begun_with_other_defaults_goes_on(start, nothing_named, tmp_path, name):
    client = start(plan := StudyPlan(2, 0, name))
    assert begun_study(tmp_path / "play", name) is None
    link = "/api" + client.post("/api/studies", json={}).json()["link"]
    client.post(link + "/answer", json={"version": 0, "word": "sun"})
    again = start(plan, nothing_named(begun_study(tmp_path / "play", name)))
    assert look(again, link) == look(client, link)
    assert look(again, link)["version"] == 1


def eyes_of(flags, tmp_path):
    options = parser()[0].parse_args(["play", "--study", "--data", "doodles", "--out", str(tmp_path / "play"), *flags])
    return (plan := study_plan(options)), materials_for(choices_of(options), plan, options.out)


def test_an_unnamed_study_takes_no_other_ones_eyes_and_keeps_its_own(start, tmp_path, monkeypatch):
    def begin(*flags):
        plan, materials = eyes_of(flags, tmp_path)
        start(plan, materials).post("/api/studies", json={})
        return materials.eyes

    monkeypatch.setattr(defaults, "BEST_EYES", "sharp")
    assert [begin("--eyes", "weak"), begin(), begin("--eyes", "weak")] == ["weak", "sharp", "weak"]
    monkeypatch.setattr(defaults, "BEST_EYES", "keen")
    assert [begin("--seed", "1"), begin()] == ["keen", "sharp"]


def test_a_study_goes_on_with_the_versions_of_the_hand_and_the_eyes_that_it_began_with():
    old = Begun(model_named("light_grid4.v1").hash, ["generated-sun-3"])
    new = Begun(model_named("light_grid4").hash, ["generated-v2-sun-3"])
    for named in (None, Source("generated")):
        assert [defaults.source_as_begun(named, begun).name for begun in (old, new)] == ["generated.v1", "generated"]
    assert [defaults.eyes_as_begun("light_grid4", begun) for begun in (old, new, None)] == [
        "light_grid4.v1",
        "light_grid4",
        "light_grid4",
    ]
    assert defaults.eyes_as_begun("weak", old) == "weak"


@pytest.mark.usefixtures("one_deal")
def test_a_game_goes_on_with_the_version_of_the_agent_that_it_began_with(tmp_path):
    materials = BoardMaterials(Source("doodles"), "weak", ["champion"])
    with using_versions({}):
        old = Sitting(materials, ["person", "champion", "greedy"], 0, tmp_path)
    new = Sitting(materials, ["person", "champion", "greedy"], 0, tmp_path)
    for sitting, name in ((old, "champion.v1"), (new, "champion.v2")):
        sitting.save()
        player = resume(materials, sitting.record_path).dispatcher.roles[0][0]
        assert player.learned["hash"] == model_named(name).hash
