import numpy as np
import pandas as pd
import pytest

from logitgui.data.parsing import text_index


@pytest.mark.parametrize("hash_function", [hash, len], ids=["own hashes", "colliding hashes"])
@pytest.mark.parametrize("distinct_count", [5, 60, 500, 10**9])
def test_texts_are_numbered_as_pandas_numbers_them(monkeypatch, distinct_count, hash_function):
    monkeypatch.setattr(text_index, "MAX_DICT_SIZE", 20)
    monkeypatch.setattr(text_index, "hash", hash_function, raising=False)
    generator, index = np.random.default_rng(distinct_count), text_index.TextIndex()
    texts = [
        str(value) if generator.random() < 0.9 else ""
        for value in generator.integers(distinct_count, size=400)
    ]
    code_chunks = [index.add_texts(texts[start : start + 16]) for start in range(0, len(texts), 16)]
    codes, distinct = index.finalize_codes(np.concatenate(code_chunks))
    expected_codes, expected = pd.factorize(np.array([text or None for text in texts]))
    assert (codes.tolist(), distinct) == (expected_codes.tolist(), expected.tolist())
