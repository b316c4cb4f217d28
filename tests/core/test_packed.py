import json

import numpy as np
import pytest
import safetensors.numpy

from pixo_ai import PixoError
from pixo_ai.core.arrays import load_arrays, read_header, save_arrays
from pixo_ai.nn.quantise import dequantise, quantise

RNG = np.random.default_rng(0)
ARRAYS = {
    "words": RNG.integers(345, size=(500, 16)).astype(np.int16),
    "beliefs": RNG.random((50, 3)).astype(np.float16).T,
    "count": np.array(7),
    "none": np.zeros((0, 3), np.float32),
    "flags": np.array([True, False]),
}


def test_a_packed_file_is_smaller_and_reads_as_a_plain_one(tmp_path):
    save_arrays(tmp_path / "plain", "fit", ARRAYS, {"a": 1})
    save_arrays(tmp_path / "packed", "fit", ARRAYS, {"a": 1}, packed=True)
    arrays, about = load_arrays(tmp_path / "packed", "fit")
    assert about == {"a": 1}
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)
    assert (tmp_path / "packed").stat().st_size < 0.75 * (tmp_path / "plain").stat().st_size


@pytest.mark.parametrize("layout", [None, ["<i2", [500, 15]], ["<i2", [2**40]], ["|O", [2000]], ["<i2", [-1]], 3])
def test_a_damaged_packed_file_is_refused(tmp_path, layout):
    save_arrays(path := tmp_path / "packed", "fit", ARRAYS, {}, packed=True)
    stored, header = safetensors.numpy.load_file(path), read_header(path, "fit") | {"kind": "fit", "format": 2}
    if layout is None:
        stored["words"][900] ^= 1
    else:
        header["packed"]["words"] = layout
    safetensors.numpy.save_file(stored, path, {"pixo": json.dumps(header)})
    with pytest.raises(PixoError, match="damaged"):
        load_arrays(path, "fit")


def test_a_quantised_weight_is_within_half_a_step_of_its_row():
    matrix = (RNG.normal(size=(80, 8, 8)) * np.arange(80)[:, None, None]).astype(np.float32)
    stored = quantise({"matrix": matrix, "bias": matrix[1, 0]}, bits=6)
    restored = dequantise(stored)
    assert np.abs(stored["matrix"]).max() == 31
    assert (np.abs(restored["matrix"] - matrix).max((1, 2)) <= 0.501 * np.abs(matrix).max((1, 2)) / 31).all()
    assert restored.keys() == {"matrix", "bias"}
    assert np.array_equal(restored["bias"], matrix[1, 0])
