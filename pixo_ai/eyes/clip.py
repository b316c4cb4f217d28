"""Zero-shot CLIP as eyes: it names the word whose prompts lie nearest to the picture."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import normalize

from pixo_ai.core.arrays import read_header
from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.render import PAPER
from pixo_ai.eyes.loading import DEFAULT_EYES, embedded_file
from pixo_ai.nn.choice import chosen_device
from pixo_ai.nn.devices import pick_device

PROMPTS = ("a doodle of a {}.", "a sketch of a {}.", "a simple line drawing of a {}.")
MEAN = (0.48145466, 0.4578275, 0.40821073)  # of CLIP's training pixels
SPREAD = (0.26862954, 0.26130258, 0.27577711)
BATCH = 64


class ClipEyes:
    """It has never been taught what a door is, and its confidence is its own: name it as `clip+calibrated`.

    Args:
        model: A CLIP model on the Hugging Face Hub, or a folder that holds one.
        words: By default, Quick, Draw!'s 345.
        prompts: Each has `{}` for the word. Their embeddings are averaged.
    """

    def __init__(
        self,
        model: str = "openai/clip-vit-base-patch32",
        words: Sequence[str] | None = None,
        prompts: Sequence[str] = PROMPTS,
    ) -> None:
        try:
            from transformers import AutoTokenizer, CLIPModel
        except ImportError:
            raise PixoError("eyes=clip needs transformers. Install it with: pip install 'pixo-ai[clip]'") from None
        try:
            self.model = CLIPModel.from_pretrained(model)
            tokenizer = AutoTokenizer.from_pretrained(model)
        except (OSError, ValueError) as error:
            raise PixoError(
                f"the CLIP model {model} could not be loaded ({str(error).splitlines()[0]}) Check the connection, or "
                "name a folder: +parts.mine._target_=clip +parts.mine.model=FOLDER eyes=mine."
            ) from None
        self.device = pick_device(chosen_device())
        torch.nn.Module.to(self.model, self.device).eval()
        self.words = tuple(words or read_header(embedded_file(DEFAULT_EYES, "eyes"), "eyes")["words"])
        self.size = self.model.config.vision_config.image_size  # type: ignore[union-attr]
        embeddings = []
        for prompt in prompts:
            tokens = tokenizer([prompt.format(word) for word in self.words], padding=True, return_tensors="pt")
            with torch.no_grad():
                encoded = self.model.text_model(**tokens.to(self.device)).pooler_output
                embeddings.append(normalize(self.model.text_projection(encoded), dim=-1))
        self.texts = normalize(torch.stack(embeddings).mean(0), dim=-1)

    @torch.no_grad()
    def predict(self, sheets: np.ndarray) -> torch.Tensor:
        """Probabilities `[n, words]`, for covered sheets `[n, size, size]`."""
        mean, spread = (torch.tensor(values, device=self.device)[:, None, None] for values in (MEAN, SPREAD))
        logits = []
        for batch in torch.tensor(sheets).split(BATCH):
            pictures = (batch.to(self.device)[:, None] / PAPER - mean) / spread
            encoded = self.model.visual_projection(self.model.vision_model(pixel_values=pictures).pooler_output)
            logits.append(self.model.logit_scale.exp() * normalize(encoded, dim=-1) @ self.texts.T)
        return torch.cat(logits).float().softmax(-1)
