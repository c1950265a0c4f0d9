"""Speaker labels for a model's transcript: linked across pieces, or put there by us."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import count, groupby, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from mediaqa.local.device import single_threaded_numpy
from mediaqa.local.packing import read_stretches
from mediaqa.local.speech import Speech, Stretch
from mediaqa.local.voiceprints import voiceprints
from mediaqa.local.voices import tell_apart
from mediaqa.media.recording import Recording
from mediaqa.results import Finding
from mediaqa.segments import Segment, Word
from mediaqa.tasks.chunks import bare, part_of
from mediaqa.tasks.coverage import longest_seconds
from mediaqa.tasks.rules import spoken_words
from mediaqa.text.roles import infer_roles, is_known, role_of_label

_PHRASE_SECONDS = 3.0
_CLEAR_SHARE = 0.6
_LEAST_MATCHED = 0.3


def numbered(segments: Sequence[Segment]) -> list[Segment]:
    """Labels such as `spk_0` or `B` as Speaker 1, 2 by first appearance."""
    order = dict.fromkeys(s.speaker for s in segments if is_known(s.speaker))
    return _renamed(segments, {old: f"Speaker {rank}" for rank, old in enumerate(order, 1)})


def are_roles(labels: Collection[str | None], roles: Sequence[str]) -> bool:
    """Whether labels say who someone is, and so mean the same in every piece."""
    return all(label in roles or role_of_label(label) for label in labels)


def with_spoken_names(segments: Sequence[Segment]) -> tuple[list[Segment], list[Finding]]:
    """Drop a name that its speaker never says."""
    said: dict[str | None, str] = defaultdict(str)
    for segment in segments:
        said[segment.speaker] += f" {segment.text.casefold()}"
    unsaid = {
        (s.speaker, s.name)
        for s in segments
        if s.name and not any(word in said[s.speaker] for word in spoken_words(s.name.casefold()))
    }
    message = "The reply names a speaker who does not say that name, so the name is left out."
    kept = [
        s.model_copy(update={"name": None}) if (s.speaker, s.name) in unsaid else s
        for s in segments
    ]
    return kept, [Finding(code="name-not-said", message=message)] if unsaid else []


def with_roles(segments: Sequence[Segment], roles: Sequence[str]) -> list[Segment] | None:
    """The user's roles in place of the labels, if the words make clear who is who."""
    speakers = {s.speaker for s in segments if is_known(s.speaker)}
    if speakers <= set(roles):
        return [*segments]
    found, sure = infer_roles(segments)
    wanted = {role_of_label(role): role for role in roles}
    names = {speaker: wanted.get(found[speaker]) for speaker in found}
    if not sure or not all(names.values()) or len(set(names.values())) < len(speakers):
        return None
    return _renamed(segments, {old: new for old, new in names.items() if new})


@single_threaded_numpy()
def link(
    pieces: Sequence[Sequence[Segment]], ends: Sequence[float], recording: Recording, speech: Speech
) -> tuple[list[Segment], list[Finding]]:
    """Join pieces that were labelled apart. Two labels are one person only if they are one voice.

    The voices are told apart over the whole recording, and each label goes to the voice that it
    mostly covers. Labels that the model kept apart within a piece stay apart.
    """
    labels = [{s.speaker for s in piece if is_known(s.speaker)} for piece in pieces]
    phrases = speech.stretches(_PHRASE_SECONDS)
    voices = _voices(recording, speech, phrases, max(map(len, labels)))
    linked: list[Segment] = []
    findings = []
    strangers = count()
    for piece, end, own in zip(pieces, ends, labels, strict=True):
        shares = _shares(piece, end, phrases, voices)
        names: dict[str | None, str] = {}
        for label in sorted(shares, key=lambda label: -max(shares[label].values())):
            voice = max(shares[label], key=shares[label].__getitem__)
            clear = shares[label][voice] >= _CLEAR_SHARE * sum(shares[label].values())
            if clear and f"voice {voice}" not in names.values():
                names[label] = f"voice {voice}"
        for label in dict.fromkeys(s.speaker for s in piece if s.speaker in own - set(names)):
            names[label] = f"stranger {next(strangers)}"
            first = next(s for s in piece if s.speaker == label)
            message = "The speaker here could not be matched by voice, so has a label of their own."
            findings.append(Finding(code="speaker-not-linked", message=message, start=first.start))
        linked += _renamed(piece, names)
    return numbered(linked), findings


def with_our_speakers(segments: Sequence[Segment], ours: Sequence[Segment]) -> list[Segment]:
    """Label a model's words by who says them in our own transcript, cutting at each change.

    A piece that has no time takes ours. Words that we did not hear at all stay unlabelled.
    """
    heard = [(word, segment) for segment in ours for word in segment.words]
    texts = [bare(text) for segment in segments for text in segment.text.split()]
    places: list[int | None] = [None] * len(texts)
    same = [False] * len(texts)
    for block in Levenshtein.opcodes(texts, [bare(word.text) for word, _ in heard]):
        theirs, mine = block.src_end - block.src_start, block.dest_end - block.dest_start
        for offset in range(theirs if mine else 0):
            places[block.src_start + offset] = block.dest_start + offset * mine // theirs
            same[block.src_start + offset] = block.tag == "equal"
    labelled, position = [], 0
    for segment in segments:
        words = segment.text.split()
        own = slice(position, position + len(words))
        position = own.stop
        if not spoken_words(segment.text) or sum(same[own]) < _LEAST_MATCHED * len(words):
            speaker = _speaker_at(segment, ours) if spoken_words(segment.text) else None
            labelled.append(segment.model_copy(update={"speaker": speaker, "name": None}))
            continue
        matches = [None if place is None else heard[place] for place in places[own]]
        labelled += _turns(segment, matches)
    return labelled


def _turns(segment: Segment, matches: list[tuple[Word, Segment] | None]) -> list[Segment]:
    """A sentence goes whole to whoever says most of it."""
    words = segment.text.split()
    edges = sorted({0, len(words), *(i + 1 for i, w in enumerate(words) if w[-1] in ".?!。？！")})
    speakers: list[str | None] = []
    for first, last in pairwise(edges):
        votes = Counter(match[1].speaker for match in matches[first:last] if match)
        speaker = votes.most_common(1)[0][0] if votes else speakers[-1] if speakers else None
        speakers += [speaker] * (last - first)
    turns, first = [], 0
    for speaker, run in groupby(speakers):
        last = first + len(list(run))
        turn = part_of(segment, first, last)
        known = [match for match in matches[first:last] if match]
        name = next((said.name for _, said in known if said.speaker == speaker), None)
        update: dict[str, object] = {"speaker": speaker, "name": name}
        if known and not turn.words:
            if first or segment.start is None:
                update["start"] = known[0][0].start
            if last < len(words) or segment.start is None:
                update["end"] = known[-1][0].end
        turns.append(turn.model_copy(update=update))
        first = last
    return turns


def _speaker_at(segment: Segment, ours: Sequence[Segment]) -> str | None:
    if segment.start is None:
        return None
    start, end = segment.start, segment.end or segment.start + 2
    overlaps = [(min(end, s.end or 0) - max(start, s.start or 0), s.speaker or "") for s in ours]
    seconds, speaker = max(overlaps, default=(0, ""))
    return speaker if seconds > 0 else None


def _voices(
    recording: Recording, speech: Speech, phrases: Sequence[Stretch], at_least: int
) -> list[int]:
    channels = [phrase.channel or 0 for phrase in phrases]
    if len(phrases) < 2 or (speech.layout == "separate" and len(set(channels)) >= at_least):
        return channels
    prints = voiceprints(read_stretches(recording, phrases))
    seconds = np.array([phrase.seconds for phrase in phrases])
    changes = np.array([0.5 if b.start > a.end else 0.1 for a, b in pairwise(phrases)])
    labels = tell_apart(prints, seconds, changes, None).labels
    if len(set(labels)) < at_least:
        labels = tell_apart(prints, seconds, changes, at_least).labels
    return labels


def _shares(
    piece: Sequence[Segment], last: float, phrases: Sequence[Stretch], voices: Sequence[int]
) -> dict[str | None, dict[int, float]]:
    """For each label, the seconds of each voice that lie under it."""
    shares: dict[str | None, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    starts = [phrase.start for phrase in phrases]
    for segment, following in zip(piece, [*piece[1:], None], strict=False):
        if segment.start is None or not is_known(segment.speaker):
            continue
        start, end = segment.start, segment.end
        if end is None:
            start += 0.5  # A time written to the second may lie in the turn before.
            end = min(start + 2 + longest_seconds(segment.text), last)
            if following and following.start is not None:
                end = min(end, max(following.start, start + 1))
        first = bisect_right(starts, start - _PHRASE_SECONDS)
        for index in range(first, bisect_right(starts, end)):
            seconds = min(end, phrases[index].end) - max(start, phrases[index].start)
            if seconds > 0:
                shares[segment.speaker][voices[index]] += seconds
    return shares


def _renamed(segments: Sequence[Segment], names: dict[str | None, str]) -> list[Segment]:
    return [s.model_copy(update={"speaker": names.get(s.speaker, s.speaker)}) for s in segments]
