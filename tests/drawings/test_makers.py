import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest

from pixo_ai import read_drawings
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.source import Source


@pytest.mark.slow
def test_a_new_process_that_imports_only_the_reader_knows_the_generated_drawings():
    source = Source("generated", words=("cat",), per_word=3)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        drawings = worker.submit(load_collection, source).result()
    expected = [one.key_id for one in read_drawings("generated") if one.word == "cat"][:3]
    assert list(drawings.ids(drawings.rows("all"))) == expected
