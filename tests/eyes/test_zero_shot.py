import json

import numpy as np
import pytest
import torch

import pixo_ai
from pixo_ai.core.parts import Part
from tests.helpers import HOUSE

pytestmark = pytest.mark.slow
WORDS = ["house", "sun"]
LENGTH = 7


def tiny_model(folder, family, seed=0):
    """With random weights, saved as the hub's are. It returns the model, its tokenizer and its image processor."""
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {word: number for number, word in enumerate(["?", "a", "sketch", *WORDS, "end"])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(single="$A end", special_tokens=[("end", 5)])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="end")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = sizes | {"vocab_size": 6, "eos_token_id": 5, "bos_token_id": 0, "max_position_embeddings": LENGTH}
    vision = sizes | {"image_size": 32, "patch_size": 8}
    torch.manual_seed(seed)
    config = getattr(transformers, f"{family}Config")(text_config=text, vision_config=vision)
    model = getattr(transformers, f"{family}Model")(config).eval()
    model.logit_scale.data.fill_(3)
    processor = getattr(transformers, f"{family}ImageProcessor")(do_resize=False, do_center_crop=False)
    for part in (model, tokenizer, processor) if family == "Siglip" else (model, tokenizer):
        part.save_pretrained(folder)
    return model, tokenizer, processor


def tiny_eyes(folder, name="siglip", **arguments):
    usual = {"model": str(folder), "words": WORDS, "prompts": ["a {} sketch"], "precision": "float32"}
    return pixo_ai.load_classifier(Part(name, name, usual | arguments))


@pytest.mark.parametrize("family", ["CLIP", "Siglip"])
def test_it_believes_what_the_models_own_forward_pass_does(tmp_path, family):
    model, tokenizer, processor = tiny_model(tmp_path, family)
    picture = pixo_ai.sheets([HOUSE], "PI", 32, pictures=True)[0]
    padding = {"padding": "max_length", "max_length": LENGTH} if family == "Siglip" else {}
    tokens = tokenizer([f"a {word} sketch" for word in WORDS], return_tensors="pt", **padding)
    theirs = model(tokens["input_ids"], **processor(picture, return_tensors="pt")).logits_per_image
    ours = tiny_eyes(tmp_path, family.lower()).predict([HOUSE], "PI")
    assert ours == pytest.approx(theirs.softmax(-1).detach().numpy(), abs=1e-4)


def test_other_weights_in_the_same_folder_are_other_eyes(tmp_path):
    tiny_model(tmp_path, "Siglip")
    before = tiny_eyes(tmp_path).predict([HOUSE])
    assert not np.allclose(tiny_eyes(tmp_path, prompts="{}").predict([HOUSE]), before)
    tiny_model(tmp_path, "Siglip", seed=1)
    assert not np.allclose(tiny_eyes(tmp_path).predict([HOUSE]), before)


def test_what_cannot_be_loaded_is_explained(tmp_path):
    with pytest.raises(pixo_ai.PixoError, match="could not be loaded.*name a folder"):
        tiny_eyes(tmp_path)
    with pytest.raises(pixo_ai.PixoError, match="prompts must be texts with {}"):
        tiny_eyes(tmp_path, prompts=["a cat"])
    tiny_model(tmp_path / "whole", "Siglip")[0].vision_model.save_pretrained(tmp_path / "half")
    with pytest.raises(pixo_ai.PixoError, match="Give an image and text model"):
        tiny_eyes(tmp_path / "half")


def test_siglip_names_real_photos(pixo, real):
    """With its published weights, which are downloaded."""
    photos = real.parent / "photos"
    if not photos.is_dir():
        pytest.skip("there is no folder of real photos beside PIXO_DATA")
    answers = json.loads(pixo("classify", photos, "--eyes", "siglip", "--json"))
    is_right = [f"/{answer['words'][0]}/" in answer["file"] for answer in answers]
    assert len(is_right) == 39
    assert sum(is_right) >= 32  # docs/photos.md has 33, and another precision may cost one
