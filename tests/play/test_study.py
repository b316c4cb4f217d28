import codecs
import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas
import pytest

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.source import Source
from pixo_ai.play.merging import merge_people
from pixo_ai.play.studies.study import StudyPlan
from pixo_ai.play.table.materials import BoardMaterials
from tests.drawings.forms import as_zip

PILOT = StudyPlan(3, 0, "pilot")


def enrol(client, **body):
    body["shown"] = client.get("/api/lobby").json()["shown"]
    return "/api" + client.post("/api/studies", json=body).json()["link"]


def take_part(client, answers=12, knows=False, **body):
    link, study, views = enrol(client, **body), client.app.state.links.study, []
    deck = study.materials.deck
    for _ in range(answers):
        views.append(view := client.get(link).json())
        word = deck.words[deck.word[study.drawings[view["trial"]]]]
        answer = {"version": view["version"], "word": f"a {word}" if knows else None}
        assert [client.post(link + "/answer", json=answer).status_code for _ in range(2)] == [200, 409]
    return link, views


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_study_opens_doors_one_at_a_time_and_its_report_counts_everybody(start, pixo):
    client = start(PILOT)
    (link, first), (_, second) = take_part(client, knows=True, code="=P1"), take_part(client)
    take_part(client, answers=1, knows=True)
    take_part(client, answers=0)
    assert first == second
    assert [sum(map(bool, view["pictures"])) for view in first] == [1, 2, 3, 4] * 3
    assert {key for view in first for key in view} == {"version", "trial", "trials", "over", "pictures"}
    printed = pixo("report", "play/studies/pilot", "--out", "report")
    assert "people name 50.0%" in printed
    assert "4 participant(s) began, and 2 finished" in printed
    assert "mean over drawings" in Path("report/report.html").read_text()
    one_door = rows_of(Path("report/study.csv"))[0]
    assert float(one_door["accuracy"]) == pytest.approx((2 / 3 + 1 / 2 + 1 / 2) / 3)
    assert (one_door["participants"], one_door["drawings"], one_door["answers"]) == ("3", "3", "7")
    (coded,) = [row for row in rows_of(Path("report/participants.csv")) if row["code"]]
    assert (coded["code"], coded["completion_code"]) == ("'=P1", client.get(link).json()["completion_code"])
    answers = rows_of(Path("report/answers.csv"))
    assert len(answers) == 25
    assert all(row["typed"] == f"a {row['word']}" for row in answers if row["correct"] == "True")


def test_a_named_study_records_its_design_and_keeps_to_it_once_it_has_begun(start, materials, tmp_path):
    start(replace(PILOT, seed=5))
    enrol(start(PILOT))
    design = json.loads((tmp_path / "play/studies/pilot/study.json").read_text())
    assert (design["eyes"], design["words"], design["seed"]) == (
        materials.deck.about["eyes"],
        [*materials.deck.words],
        0,
    )
    for key, value in (("seed", 1), ("trials", 2), ("consent", "I agree.")):
        with pytest.raises(PixoError, match=f"differs from this one in its {key}"):
            start(replace(PILOT, **{key: value}))


@pytest.mark.parametrize("plan", [PILOT, StudyPlan(3, 0)])
def test_a_participant_goes_on_after_a_restart(start, plan):
    link, _ = take_part(client := start(plan), answers=5)
    before, client = client.get(link).json(), start(plan)
    assert client.get(link).json() == before
    for version in range(5, 12):
        last = client.post(link + "/answer", json={"version": version, "word": "sun"}).json()
    assert start(plan).get(link).json()["completion_code"] == last["completion_code"]
    answers = client.app.state.links.find(link.split("/")[-1]).moves
    assert [place for place, answer in enumerate(answers) if answer["seconds"] is None] == [5]


def test_a_link_does_not_go_on_in_another_study_of_the_same_folder(start):
    link = enrol(start(StudyPlan(3, 0)))
    assert "another study" in start(StudyPlan(3, 1)).get(link).json()["error"]


def test_consent_is_needed_and_one_person_is_one_participant(start, tmp_path):
    client = start(plan := replace(PILOT, consent="I agree.", completion_code="DONE7"))
    wish = {"token": "a" * 32, "code": "P1"}
    assert client.post("/api/studies", json=wish).status_code == 409
    link, views = take_part(client, consent=True, **wish)
    client = start(plan)
    assert enrol(client, **wish) == link
    again = {"code": "P1", "consent": True, "shown": client.get("/api/lobby").json()["shown"]}
    assert "begun with this code" in client.post("/api/studies", json=again).json()["error"]
    assert client.post("/api/studies", json={"token": "short", "consent": True}).status_code == 422
    assert len(list(tmp_path.rglob("*.study.jsonl"))) == 1
    assert "DONE7" not in json.dumps([views, client.get("/api/lobby").json()])
    assert client.get(link).json()["completion_code"] == "DONE7"


def test_a_word_that_is_not_in_the_study_is_no_answer_and_steers_nobody(start):
    link = enrol(client := start(PILOT))
    error = client.post(link + "/answer", json={"version": 0, "word": "zebra"}).json()["error"]
    assert "Did you mean" not in error
    assert client.get(link).json()["version"] == 0


def test_nobody_chooses_a_door_or_loses_a_guess_by_trying(start):
    link = enrol(client := start(PILOT))
    assert client.post(link + "/answer", json={"version": 0, "action": 1}).status_code == 409
    assert client.get(link).json()["version"] == 0


def test_a_study_that_cannot_be_run_as_asked_is_refused(pixo):
    play = ("play", "--port", 0, "--no-browser", "--data", "doodles", "--eyes", "weak")
    assert "Ask for fewer trials" in pixo(*play, "--study", "--trials", 5000, fails=True)
    assert "cannot name" in pixo(*play, "--study", "--name", "../up", fails=True)
    assert "Add --study" in pixo(*play, "--name", "pilot", fails=True)
    assert "reveal" in pixo(*play, "--study", "--task", "revael", fails=True)
    assert "missing.txt" in pixo(*play, "--study", "--consent", "missing.txt", fails=True)


def began_by_study(folder):
    return sorted(row["began"] for row in merge_people(sorted(folder.rglob("*.jsonl"))).results["turnout"])


def rewrite(path, change):
    path.write_text("".join(json.dumps(change(json.loads(line))) + "\n" for line in path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda answer: answer | {"doors": 16}, "doors"),
        (lambda answer: answer | {"doors": True}, "doors"),
        (lambda answer: answer | {"correct": "false"}, "correct"),
        (lambda answer: [answer], "the line"),
        (lambda answer: 5, "it is not a JSON object"),
    ],
)
def test_a_damaged_line_is_named_with_its_fault(start, pixo, tmp_path, change, cause):
    take_part(start(PILOT), answers=1)
    rewrite(next(tmp_path.rglob("*.jsonl")), change)
    assert f"line 1: this is no move of a study ({cause}" in pixo("report", "play", fails=True)


@pytest.mark.slow
def test_a_report_needs_none_of_the_servers_packages(start, tmp_path):
    take_part(start(PILOT), answers=0)
    code = (
        "import sys; sys.modules.update(fastapi=None, rapidfuzz=None, starlette=None, uvicorn=None, torch=None);"
        "from pixo_ai.cli.main import main; main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", code, "report", tmp_path / "play", "--out", tmp_path / "report"]
    assert "1 participant(s) began" in subprocess.check_output(command, text=True)


def as_released(answer):
    return {
        key: value for key, value in answer.items() if key not in ("study", "vocabulary", "data", "trials", "typed")
    }


@pytest.mark.parametrize("is_released", [False, True])
def test_studies_with_other_eyes_or_words_are_not_pooled(start, tmp_path, is_released):
    folder, two_words = tmp_path / "play", BoardMaterials(Source("doodles", ("sun", "star")), "weak")
    take_part(start(StudyPlan(3, 0)), answers=1)
    (other_eyes,) = folder.rglob("*.jsonl")
    rewrite(other_eyes, lambda answer: answer | {"eyes": "0123456789abcdef"})
    for answers in (1, 4):
        take_part(start(StudyPlan(3, 0), two_words), answers)
    for trials in (1, 2, 3):
        take_part(start(StudyPlan(trials, 0)), answers=4)
    if is_released:
        shutil.rmtree(folder / "participants")
        for path in folder.rglob("*.jsonl"):
            rewrite(path, as_released)
    assert began_by_study(folder) == [1, 2, 3]
    merged = merge_people(sorted(folder.rglob("*.jsonl")))
    results, sections, caveats = merged.results, merged.sections, merged.caveats
    assert len({section.title for section in sections}) == 3
    assert "each is reported alone" in caveats[0]
    assert all((row["finished"] is None) == is_released for row in results["turnout"])
    shutil.copytree(folder, tmp_path / "backup")
    assert began_by_study(tmp_path) == [1, 2, 3]


def test_released_files_whose_eyes_say_other_words_had_another_word_list(start, tmp_path):
    for _ in range(3):
        take_part(start(StudyPlan(1, 0)), answers=4)
    for place, path in enumerate(sorted(tmp_path.rglob("*.jsonl"))):
        rewrite(path, as_released if place else lambda answer: as_released(answer) | {"eyes_guess": "zebra"})
    assert began_by_study(tmp_path) == [1, 2]


@pytest.mark.parametrize("change", [{"consent": "I give you my house."}, {"consent": None}, {"instructions": "Hurry."}])
def test_consent_is_to_the_text_that_was_shown(start, tmp_path, change):
    plan = replace(PILOT, consent="I agree.")
    shown = start(plan).get("/api/lobby").json()["shown"]
    refusal = start(replace(plan, **change)).post("/api/studies", json={"consent": True, "shown": shown})
    assert "read it again" in refusal.json()["error"]
    assert start(plan).post("/api/studies", json={"consent": True}).status_code == 409
    assert not list(tmp_path.rglob("participants/*"))


@pytest.mark.parametrize(
    "content", [as_zip({"word/document.xml": b"I agree."}), rb"{\rtf1 I agree.}", b"%PDF-1.7 I agree."]
)
def test_a_word_processors_file_is_no_consent_text(pixo, content):
    Path("consent.docx").write_bytes(content)
    assert "it as plain text" in pixo("play", "--study", "--consent", "consent.docx", "--port", 0, fails=True)


def test_a_backup_from_the_middle_of_a_study_counts_nobody_twice(start, tmp_path):
    client = start(PILOT)
    links = [take_part(client, answers)[0] for answers in (0, 2, 2)]
    for backup in ("a backup", "z backup"):
        shutil.copytree(tmp_path / "play", tmp_path / backup)
    for path in list((tmp_path / "a backup").rglob("*.jsonl")):
        shutil.copy(path, path.with_name(f"Copy of {path.name}"))
    for link in links:
        client.post(link + "/answer", json={"version": client.get(link).json()["version"], "word": "sun"})
    results = merge_people(sorted(tmp_path.rglob("*.jsonl"))).results
    assert sorted(row["answers"] for row in results["participants"]) == [1, 3, 3]


def test_two_people_whose_files_were_given_one_name_stay_two(start, tmp_path):
    client = start(PILOT)
    for knows in (True, False):
        take_part(client, answers=2, knows=knows)
    for place, path in enumerate(list(tmp_path.rglob("*.jsonl"))):
        (tmp_path / str(place)).mkdir()
        path.rename(tmp_path / str(place) / "p1.study.jsonl")
    assert began_by_study(tmp_path) == [2]


def test_a_table_with_accents_opens_in_excel(start, pixo):
    take_part(start(PILOT), answers=1, code="Zoë")
    pixo("report", "play", "--out", "report")
    assert Path("report/participants.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert pandas.read_csv("report/participants.csv")[["study", "code"]].to_numpy().tolist() == [["pilot", "Zoë"]]


def test_a_dead_links_way_back_keeps_the_participants_code(start):
    page = start(PILOT).get('/lost?participant=P17&x="><b>', headers={"accept": "text/html"}).text
    assert 'href="/?participant=P17&amp;x=' in page
    assert "<b>" not in page
