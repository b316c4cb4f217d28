"""What the tests of each release's stored files share."""

import csv
import json
from pathlib import Path

import numpy as np

from tests.release.pins import pinned
from tests.release.policies import POLICIES, as_released, choices


def results(folder):
    return json.loads(Path(folder, "results.json").read_text())


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def wins(found):
    return [(row["agent"], row["field"], row["games"], row["win_rate"]) for row in found["matches"]]


def assert_plays_as_it_did(release, name):
    then = np.array(pinned(release, "policies")[name])
    now = np.array(choices(as_released(name), POLICIES[release][name] | {"duplicate": True}))
    is_clear = then >= 0
    assert is_clear.mean() > 0.85
    assert now[is_clear].tolist() == then[is_clear].tolist()
