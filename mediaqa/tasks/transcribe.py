"""The local transcript: listen, mask, name the parties, and keep the result."""

from dataclasses import asdict

from mediaqa.local import diarizer
from mediaqa.local.listening import METHOD_VERSION, ListenOptions, listen
from mediaqa.local.whisper.models import whisper_spec
from mediaqa.media.recording import Recording
from mediaqa.results import Finding, Transcript
from mediaqa.storage import cache
from mediaqa.text.masking import Patterns, mask_segments
from mediaqa.text.parts import find_parts, names_by_part
from mediaqa.text.roles import infer_roles, role_of_label

_CACHE_KIND = "transcripts"
_MASKING_VERSION = 1
"""Raise it when masking changes, so that no transcript masked the old way is used."""


def transcribe_locally(
    recording: Recording, options: ListenOptions, patterns: Patterns = ()
) -> Transcript:
    """What is said in a recording, from the cache if the same bytes were heard the same way."""
    key = {
        **asdict(options),
        "asr": whisper_spec(options.asr).folder.name,
        "diarizer": diarizer.cache_key(options.diarizer),
        "sha256": recording.info.sha256,
        "mask": [pattern.pattern for pattern in patterns],
        "versions": [METHOD_VERSION, _MASKING_VERSION],
    }
    transcript = cache.load(_CACHE_KIND, key, Transcript, recording.info)
    if transcript is None:
        heard = listen(recording, options)
        segments, spans = mask_segments(heard.segments, patterns)
        transcript = heard.model_copy(update={"segments": segments, "masked": spans})
        cache.store(_CACHE_KIND, key, transcript, recording.info)
    transcript = transcript.model_copy(update={"recording": recording.info})
    return with_parties(transcript, rename=not options.channels)


def with_parties(transcript: Transcript, *, rename: bool) -> Transcript:
    """Add the names that speakers give, and with `rename`, call them Agent and Customer where
    their words leave no doubt."""
    segments = transcript.segments
    roles, sure = infer_roles(segments)
    speakers = list(dict.fromkeys(segment.speaker for segment in segments if segment.speaker))
    labels = {speaker: speaker for speaker in speakers}
    if rename and sure:
        for speaker, role in roles.items():
            peers = [other for other in speakers if roles.get(other) == role]
            number = f" {peers.index(speaker) + 1}" if len(peers) > 1 else ""
            labels[speaker] = speaker if role_of_label(speaker) else role.title() + number
    findings = transcript.findings
    if len(speakers) > 1 and not sure:
        message = (
            "It is not clear from the words who is the agent. "
            "If each party has a channel, name them with --channels."
        )
        findings = (*findings, Finding(code="roles-uncertain", message=message))
    named = []
    for part, names in names_by_part(segments, find_parts(segments)).items():
        for segment in segments[part.turns.start : part.turns.stop]:
            given = names.get(segment.speaker or "")
            update = {"speaker": labels.get(segment.speaker or ""), "name": given and given[0]}
            named.append(segment.model_copy(update=update))
    return transcript.model_copy(update={"segments": tuple(named), "findings": findings})
