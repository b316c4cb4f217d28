import subprocess
import sys

import pytest

from pixo_ai import PixoError
from pixo_ai.core.paths import shipped
from pixo_ai.eyes.config import ClassifierConfig, EyesConfig
from pixo_ai.hands.config import GeneratorConfig, HandConfig, Sampling


@pytest.mark.parametrize(
    ("record", "given", "message"),
    [
        (ClassifierConfig, {"size": 40}, r"vision.size should be a multiple of 16, not 40"),
        (ClassifierConfig, {"width": True}, r"vision.width should be a valid integer"),
        (ClassifierConfig, {"pretrained": 1}, r"vision.pretrained should be a valid boolean"),
        (ClassifierConfig, {"mean": [0.5]}, r"vision.mean should have at least 3 items"),
        (ClassifierConfig, {"std": [1, 1, 0]}, r"vision.std should be greater than or equal to 0.001, not 0"),
        (EyesConfig, {"steps": 0}, r"steps should be greater than or equal to 1"),
        (EyesConfig, {"views": 16}, r"vision.views should be less than or equal to 15"),
        (EyesConfig, {"learning_rate": float("inf")}, r"vision.learning_rate should be a finite number"),
        (GeneratorConfig, {"width": 6}, r"generator.width should be a multiple of 4"),
        (Sampling, {"temperature": "hot"}, r"generator.temperature should be a valid number"),
        (HandConfig, {"seed": -1}, r"seed should be greater than or equal to 0"),
        (HandConfig, {"dropout": 1}, r"generator.dropout should be less than or equal to 0.9"),
    ],
)
def test_a_bad_setting_is_named_by_its_key(record, given, message):
    with pytest.raises(PixoError, match=f"^{message}"):
        record(**given)


@pytest.mark.parametrize(
    "work",
    ["import pixo_ai.eyes.config, pixo_ai.hands.config", "import pixo_ai; pixo_ai.compare('greedy', 'greedy', 4)"],
)
def test_neither_the_settings_modules_nor_a_tournament_import_pydantic_or_torch(work):
    code = f"{work}; import sys; print({{'pydantic', 'torch'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=shipped(""), text=True).strip() == "set()"
