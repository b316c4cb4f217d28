"""`pixo models`."""

import json
from argparse import Namespace
from dataclasses import asdict

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.models import Model, all_models, model_named


def _title(model: Model) -> str:
    return f"{model.full_name} ({model.name})" if model.is_newest else model.full_name


def _describe(model: Model) -> None:
    say(f"{_title(model)}: {model.kind}, hash {model.hash}")
    say(f"  File: {model.path}")
    say(f"  Learned from: {model.learned_from}")
    say(f"  On play_test: {model.figures}")
    say(f"  Recipe, which `python -m scripts.rebuild {model.full_name}` runs in a clone:")
    for command in model.recipe:
        say(f"    {command}")


def models(options: Namespace) -> None:
    chosen = list(map(model_named, options.names)) or all_models()
    if options.json:
        print(json.dumps([asdict(model) | {"is_newest": model.is_newest} for model in chosen]))
    elif options.names:
        for model in chosen:
            _describe(model)
    else:
        columns = {"Kind": "kind", "Hash": "hash", "Learned from": "learned_from", "On play_test": "figures"}
        show_table(
            [
                {"Model": model.full_name} | {title: getattr(model, field) for title, field in columns.items()}
                for model in chosen
            ]
        )
        say("A name without a version is the newest. `pixo models NAME` gives a model's recipe.")
