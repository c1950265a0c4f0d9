"""Whisper on ONNX Runtime, which on a CPU is faster than CTranslate2."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediaqa.local.device import threads_per_lane
from mediaqa.local.onnx_models import Model
from mediaqa.local.whisper.engine import Decoded
from mediaqa.local.whisper.timing import first_steps
from mediaqa.local.whisper.weights import read_weights, rows

Floats = NDArray[np.float32]
Sound = dict[str, Floats]

_MULTILINGUAL_TOKENS = 51865
_HIDDEN = np.float32(-1e9)
_FEW_TOKENS = 5
_HOPELESS = 6.0
"""Nats behind the best, from which a beam is given up."""
_NEGLIGIBLE = 14.0
"""Nats behind the best, from which a token is left out of the sum of probabilities."""


class CpuEngine:
    """An `Engine` for 8-bit weights. Several threads may use it at once."""

    def __init__(self, folder: Path, graphs: Path, vocabulary: Any) -> None:
        """`graphs` is the folder that `onnx_conversion` made from `folder`."""
        weights = read_weights(folder / "model.bin")
        config = json.loads((folder / "config.json").read_bytes())
        self.weights = weights
        self.bands: int = weights["encoder/conv1/weight"].shape[1]
        self.is_multilingual = len(weights["decoder/embeddings/weight"]) >= _MULTILINGUAL_TOKENS
        find = vocabulary.token_to_id
        self._start, self._end = find("<|startoftranscript|>"), find("<|endoftext|>")
        self._no_speech = find("<|nospeech|>") or find("<|nocaptions|>")
        self._no_timestamps = find("<|notimestamps|>")
        self._languages = {vocabulary.id_to_token(token): token for token in config["lang_ids"]}
        self._never_first: list[int] = config["suppress_ids_begin"]
        self._timing_heads: list[list[int]] = config["alignment_heads"]
        self._encoder = Model(graphs / "encoder.onnx")
        self.decoder = Model(graphs / "decoder.onnx", threads=threads_per_lane())

    def encode(self, spectrogram: Floats) -> Sound:
        positions = self.weights["encoder/position_encodings/encodings"]
        positions = positions[: spectrogram.shape[1] // 2].astype(np.float32)
        outputs = self._encoder.run({"spectrogram": spectrogram[None], "positions": positions})
        return {f"sound{number}": output for number, output in enumerate(outputs)}

    def languages(self, sound: Sound) -> dict[str, float]:
        logits = _Tree(self, sound).grow([self._start])[0, list(self._languages.values())]
        return dict(zip(self._languages, np.exp(_normalised(logits)).tolist(), strict=True))

    def generate(
        self, sound: Sound, prompt: list[int], banned: Sequence[int], most: int, beams: int
    ) -> Decoded:
        """Beam search. Of the finished texts, the likeliest for its length wins."""
        tree, end = _Tree(self, sound), self._end
        logits = tree.grow(prompt, wanted=[prompt.index(self._start), -1])
        no_speech = float(np.exp(_normalised(logits[0])[self._no_speech]))
        logits = logits[1:]
        logits[:, self._never_first] = _HIDDEN
        bans = np.zeros(logits.shape[1], np.float32)
        bans[list(banned)] = _HIDDEN
        live, finished = [_Beam(0.0, (), len(prompt) - 1)], []
        for _ in range(most):
            logits += bans
            going = []
            for rank, beam in enumerate(_continued(live, logits, 2 * beams)):
                if beam.tokens[-1] != end:
                    going.append(beam)
                elif rank < beams:
                    finished.append(beam)
            if len(finished) >= beams or not going:
                break
            going = going[:beams]
            live = [_Beam(b.score, b.tokens, tree.size + n) for n, b in enumerate(going)]
            logits = tree.grow([b.tokens[-1] for b in going], [b.node for b in going])
        else:
            finished += live
        winner = max(finished, key=lambda beam: beam.score / len(beam.tokens))
        return Decoded([token for token in winner.tokens if token != end], no_speech)

    def score(self, sound: Sound, opening: list[int], texts: list[list[int]]) -> list[list[float]]:
        """In one pass, in which texts that start alike share those tokens."""
        tokens = [*opening, self._no_timestamps]
        parents, root = list(range(-1, len(opening))), len(opening)
        nodes: dict[tuple[int, int], int] = {}
        paths = []
        for text in texts:
            paths.append([root])
            for token in text[:-1]:
                if (step := (paths[-1][-1], token)) not in nodes:
                    nodes[step] = len(tokens)
                    parents.append(step[0])
                    tokens.append(token)
                paths[-1].append(nodes[step])
        logits = _Tree(self, sound).grow(tokens, parents)
        return [
            self._probabilities(logits[path], text) for path, text in zip(paths, texts, strict=True)
        ]

    def align(
        self, sound: Sound, opening: list[int], text: list[int], steps: int
    ) -> tuple[list[float], list[int]]:
        tree, first = _Tree(self, sound), len(opening)
        tokens = [*opening, self._no_timestamps, *text, self._end]
        logits = tree.grow(tokens, wanted=range(first, first + len(text)))
        heard = np.stack([tree.attention[layer][head] for layer, head in self._timing_heads])
        heard = heard.reshape(len(heard), len(tokens), -1)
        return self._probabilities(logits, text), first_steps(
            heard[:, :, : max(steps, 10)], slice(first, -1)
        )

    def _probabilities(self, logits: Floats, text: list[int]) -> list[float]:
        scores = _normalised(logits[:, : self._end])
        return [math.exp(row[token]) for row, token in zip(scores, text, strict=True)]


@dataclass(frozen=True)
class _Beam:
    score: float
    tokens: tuple[int, ...]
    node: int


def _continued(live: Sequence[_Beam], logits: Floats, most: int) -> list[_Beam]:
    """The likeliest ways to go on by one token, the best first."""
    longer = []
    for beam, row in zip(live, logits, strict=True):
        tokens = np.flatnonzero(row > row.max() - _NEGLIGIBLE)
        scores = _normalised(row[tokens])
        longer += [
            _Beam(beam.score + float(scores[at]), (*beam.tokens, int(tokens[at])), beam.node)
            for at in np.argsort(-scores)[:most]
        ]
    longer.sort(key=lambda beam: -beam.score)
    return [beam for beam in longer[:most] if beam.score > longer[0].score - _HOPELESS]


class _Tree:
    """The tokens that the decoder has read for one clip. Each sees only its ancestors."""

    def __init__(self, engine: CpuEngine, sound: Sound) -> None:
        self._engine, self._sound = engine, sound
        heads, _, size, _ = sound["sound0"].shape
        self._head_shape = heads, size
        self._past = [np.zeros((1, heads, 0, size), np.float32)] * len(sound)
        self._lines: list[list[int]] = []
        self.attention: list[Floats] = []
        """Of the newest tokens, by layer, head, token and step."""

    @property
    def size(self) -> int:
        return len(self._lines)

    def grow(
        self, tokens: list[int], parents: Sequence[int] = (), wanted: Sequence[int] = ()
    ) -> Floats:
        """Add tokens, by default as a line from the root. Returns the logits after them."""
        mask = np.full((len(tokens), self.size + len(tokens)), _HIDDEN)
        for row, parent in zip(mask, parents or range(-1, len(tokens) - 1), strict=True):
            self._lines.append([*(self._lines[parent] if parent >= 0 else ()), self.size])
            row[self._lines[-1]] = 0
        weights = self._engine.weights
        depths = [len(line) - 1 for line in self._lines[-len(tokens) :]]
        vectors = rows(weights, "decoder/embeddings", tokens)
        vectors += weights["decoder/position_encodings/encodings"][depths]
        # A few tokens attend sooner one by one, since the sound then needs no rearranging.
        grouping = (-1, 1) if len(tokens) <= _FEW_TOKENS else (1, -1)
        inputs: dict[str, NDArray[Any]] = {
            "grouping": np.array([*grouping, *self._head_shape], np.int64),
            "tokens": vectors[None],
            "mask": mask[None, None],
            "wanted": np.array(wanted or range(len(tokens)), np.int64),
            **{f"past{number}": past for number, past in enumerate(self._past)},
        }
        logits, *rest = self._engine.decoder.run(inputs | self._sound)
        self._past, self.attention = rest[: len(self._past)], rest[len(self._past) :]
        return np.asarray(logits[0])


def _normalised(logits: Floats) -> Floats:
    """Log-probabilities, along the last axis."""
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))
