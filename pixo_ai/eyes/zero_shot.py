"""An image and text model, such as SigLIP or CLIP, as eyes: it names the word whose prompts lie nearest."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from pixo_ai.core.arrays import fingerprint, load_arrays, read_header, save_arrays
from pixo_ai.core.cache import LOOKS, cached
from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import stamp
from pixo_ai.core.progress import progress
from pixo_ai.drawings.source import word_list
from pixo_ai.eyes.classifier import SAMPLE_SHEETS
from pixo_ai.eyes.loading import DEFAULT_EYES, embedded_file
from pixo_ai.nn.checkpoints import weights_of
from pixo_ai.nn.choice import chosen_device
from pixo_ai.nn.devices import autocast, full_precision, pick_device, pick_precision

PROMPTS = ("a doodle of a {}.", "a sketch of a {}.", "a simple line drawing of a {}.")
PICTURES_TOGETHER = {"cpu": 4, "cuda": 64}  # a CPU is fastest on what stays in its cache
TEXTS_TOGETHER = 16
KIND = "prompts"
FILE = "prompts.safetensors"
INSTALL = "Install it with: pip install 'pixo-ai[siglip]'"
NAME_A_FOLDER = "name a folder: +parts.mine._target_=siglip +parts.mine.model=FOLDER eyes=mine"


class Pretrained(NamedTuple):
    network: Any
    tokenizer: Any
    processor: Any
    hash: str  # of the weights, and of how a picture is scaled for them


def _image_processor(name: str, kind: str) -> Any:
    from transformers import AutoImageProcessor, CLIPImageProcessor

    try:
        return AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
    except OSError:
        if kind == "clip" and os.path.isdir(name):  # a fine-tuned one is often saved without it
            return CLIPImageProcessor()
        raise


@lru_cache(2)
def _pretrained(name: str, device: torch.device, precision: torch.dtype, _stamps: object) -> Pretrained:
    """A run loads its eyes many times. A folder is read again only if its files have changed."""
    try:
        from transformers import AutoModel, AutoTokenizer

        network = AutoModel.from_pretrained(name, trust_remote_code=False).float().eval()
        if not all(hasattr(network, part) for part in ("get_image_features", "get_text_features", "logit_scale")):
            raise PixoError(f"{name} is a {type(network).__name__}. Give an image and text model, as SigLIP or CLIP.")
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        processor = _image_processor(name, network.config.model_type)
    except PixoError:
        raise
    except ImportError as error:
        raise PixoError(f"the model {name} needs a package that is missing ({_gist(error)}). {INSTALL}") from None
    except Exception as error:  # the hub, safetensors and the tokenizers each raise kinds of their own
        raise PixoError(
            f"the model {name} could not be loaded ({_gist(error)}). Check its name and the connection, or "
            f"{NAME_A_FOLDER}."
        ) from None
    digest = fingerprint(processor.image_mean, processor.image_std, *weights_of(network).values())
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear | torch.nn.MultiheadAttention):
            layer.to(precision)  # or autocast would convert them for every batch, which halves the speed
    return Pretrained(network.to(device), tokenizer, processor, digest)


def _gist(error: Exception) -> str:
    return (str(error).strip() or repr(error)).splitlines()[0].rstrip(".")


def _checked_prompts(prompts: Any) -> tuple[str, ...]:
    listed = [prompts] if isinstance(prompts, str) or not isinstance(prompts, Sequence) else list(prompts)
    if not listed or not all(isinstance(prompt, str) and "{}" in prompt for prompt in listed):
        raise PixoError(f"prompts must be texts with {{}} for the word, such as {PROMPTS[0]!r}, not {prompts!r}.")
    return tuple(listed)


def _unit_vectors(features: Any) -> Tensor:
    """transformers 4 gives a tensor, and 5 a record that holds it."""
    return normalize(getattr(features, "pooler_output", features).float(), dim=-1)


class ZeroShotEyes:
    """It has never been taught what a door is, and its confidence is its own: name it as `siglip+calibrated`.

    It is written as a user's eyes are, and has no seam that those lack.

    Args:
        model: A SigLIP or CLIP model on the Hugging Face Hub, or a folder that holds one.
        words: By default, Quick, Draw!'s 345.
        prompts: Each has `{}` for the word. Their embeddings are averaged.
        precision: `float32`, `bfloat16`, or `auto`, which takes bfloat16 where the hardware has it.
        sample_sheets: How many sheets it is asked about to calibrate it, and how many to fit agents to it.
    """

    is_slow = True
    takes_pictures = True

    def __init__(
        self,
        model: str,
        words: Sequence[str] | None = None,
        prompts: Sequence[str] = PROMPTS,
        precision: str = "auto",
        sample_sheets: int = SAMPLE_SHEETS,
    ) -> None:
        if not isinstance(model, str | os.PathLike):
            raise PixoError(f"model must be a name on the Hugging Face Hub or a folder, not {model!r}.")
        if words is None:
            words = read_header(embedded_file(DEFAULT_EYES, "eyes"), "eyes")["words"]
        self.words = word_list(words)
        self.prompts = _checked_prompts(prompts)
        self.sample_sheets = sample_sheets
        self.device = pick_device(chosen_device())
        self.dtype = pick_precision(precision, self.device)
        self.computed_in = str(self.dtype).removeprefix("torch.")
        name = os.path.expanduser(model)
        stamps = tuple(stamp(path) for path in sorted(Path(name).glob("*")))
        self.network, self.tokenizer, self.processor, weights = _pretrained(name, self.device, self.dtype, stamps)
        self.size = self.network.config.vision_config.image_size
        self.identity = fingerprint(weights, self.words, self.prompts, self.computed_in)

    @cached_property
    def texts(self) -> Tensor:
        """`[words, width]`: a unit vector for each word. They take as long as hundreds of pictures, so are cached."""

        def write(folder: Path) -> None:
            save_arrays(folder / FILE, KIND, {KIND: self._embedded_words().cpu().numpy()}, {})

        arrays, _ = load_arrays(cached(LOOKS, (KIND, self.identity), write) / FILE, KIND)
        return torch.tensor(arrays[KIND], device=self.device)

    @torch.no_grad()
    def _embedded_words(self) -> Tensor:
        texts = [prompt.replace("{}", word) for prompt in self.prompts for word in self.words]
        # SigLIP reads its last token, padding or not, so it needs the length that it was trained with.
        length = self.network.config.text_config.max_position_embeddings
        tokens = self.tokenizer(texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt")
        vectors = []
        with progress("Embedding the prompts", len(texts)) as advance, autocast(self.device, self.dtype):
            for batch in tokens["input_ids"].split(TEXTS_TOGETHER):
                vectors.append(_unit_vectors(self.network.get_text_features(input_ids=batch.to(self.device))))
                advance(len(batch))
        return normalize(torch.cat(vectors).unflatten(0, (len(self.prompts), -1)).mean(0), dim=-1)

    @torch.no_grad()
    @full_precision()
    def predict(self, sheets: np.ndarray) -> Tensor:
        """Probabilities `[n, words]`, for covered sheets `[n, size, size, 3]`."""
        as_they_are = {"do_resize": False, "do_center_crop": False, "input_data_format": "channels_last"}
        count = PICTURES_TOGETHER.get(self.device.type, PICTURES_TOGETHER["cpu"])
        vectors = []
        with autocast(self.device, self.dtype):
            for first in range(0, len(sheets), count):
                inputs = self.processor(list(sheets[first : first + count]), return_tensors="pt", **as_they_are)
                pixels = inputs["pixel_values"].to(self.device)
                vectors.append(_unit_vectors(self.network.get_image_features(pixel_values=pixels)))
        return (self.network.logit_scale.exp() * torch.cat(vectors) @ self.texts.T).softmax(-1)
