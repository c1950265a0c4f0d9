import itertools
import logging
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mediaqa.errors import ModelError
from mediaqa.local import whisper as whisper_module
from mediaqa.local.whisper import Whisper, load_whisper, models
from mediaqa.local.whisper.engine import CTranslate2Engine
from mediaqa.local.whisper.timing import _cheapest_path, _median_filtered
from mediaqa.media.recording import open_recording


def test_our_engine_agrees_with_ctranslate2(fixtures, monkeypatch):
    ours = load_whisper("base")
    monkeypatch.setattr(whisper_module, "cpu_graphs", lambda folder: None)
    theirs = Whisper(ours.folder)
    clip = open_recording(fixtures / "refund.wav").read(0, 9)
    results = []
    for whisper in (ours, theirs):
        encoded = whisper.encode(clip)
        assert whisper.detect_language(encoded) == "en"
        decoded = whisper.decode(encoded, "en")
        tokens = results[0][0].tokens if results else decoded.tokens
        words = whisper.words(encoded, tokens, "en")
        wordings = [" ".join(word.text for word in words), "Thank you for the flowers."]
        results.append((decoded, words, whisper.log_probabilities(encoded, wordings, "en")))
    (decoded, words, scores), (expected, their_words, their_scores) = results
    assert len(set(decoded.tokens) ^ set(expected.tokens)) <= 4 < len(words)
    assert decoded.no_speech == pytest.approx(expected.no_speech, abs=0.05)
    assert scores == pytest.approx(their_scores, abs=2)
    gaps = [abs(a.end - b.end) for a, b in zip(words, their_words, strict=True)]
    assert np.quantile(gaps, 0.8) < 0.05


def test_a_models_folder_that_cannot_take_the_graphs_still_listens(monkeypatch, caplog, tmp_path):
    folder = shutil.copytree(models.whisper_folder("base"), tmp_path / "base")

    def refuse(spec, **options):
        raise ModelError("The folder is read-only.")

    monkeypatch.setattr(models, "ensure", refuse)
    monkeypatch.setattr(models, "cuda_is_usable", lambda: False)
    with caplog.at_level(logging.WARNING):
        assert isinstance(Whisper(folder)._engine, CTranslate2Engine)
    assert "read-only" in caplog.text


@given(arrays(np.float32, (2, 3, 12), elements=st.integers(-9, 9)))
def test_the_median_filter(values):
    padded = np.pad(values, ((0, 0), (0, 0), (3, 3)), mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 7, axis=2)
    assert (_median_filtered(values) == np.median(windows, axis=3)).all()


@given(arrays(np.float64, (3, 5), elements=st.integers(-9, 9)))
def test_no_path_is_cheaper(costs):
    def cheapest(firsts):
        """A row ends where the next one starts, or a column before."""
        total = costs[-1, firsts[-1] :].sum()
        for row, (first, following) in enumerate(itertools.pairwise(firsts)):
            ends = {following + 1, max(following, first + 1)}
            total += min(costs[row, first:end].sum() for end in ends)
        return total

    every = [(0, *rest) for rest in itertools.combinations_with_replacement(range(5), 2)]
    assert cheapest(_cheapest_path(costs)) == min(map(cheapest, every))
