import pytest

from mediaqa.errors import InputError
from mediaqa.local.diarizer import cache_key, pipeline_source
from mediaqa.local.listening import ListenOptions, _label_by_turns
from mediaqa.local.speaker_turns import Diarization, Turn, by_turns
from mediaqa.local.turns import Phrase
from mediaqa.local.whisper import HeardWord


def phrase(text, start=0.0):
    """Each word takes 0.4 s."""
    words = (
        HeardWord(word, start + 0.4 * index, start + 0.4 * (index + 1), 0.9)
        for index, word in enumerate(text.split())
    )
    return Phrase(tuple(words), None)


def said(phrases):
    return [(p.speaker, " ".join(w.text for w in p.words), p.speaker_confidence) for p in phrases]


def test_a_phrase_is_cut_where_the_speaker_changes():
    turns = Diarization([Turn(0, 1.25, "A"), Turn(1.25, 3, "B")], [])
    assert said(by_turns([phrase("is that right yes it is")], turns)) == [
        ("A", "is that right", 1),
        ("B", "yes it is", 1),
    ]


def test_one_word_over_the_edge_stays_with_its_phrase():
    turns = Diarization([Turn(0, 0.3, "A"), Turn(0.3, 3, "B")], [])
    assert said(by_turns([phrase("so we agree then")], turns)) == [("B", "so we agree then", 0.75)]


def test_words_between_turns_or_in_an_overlap_are_in_doubt():
    turns = Diarization([Turn(0, 1, "A"), Turn(6, 9, "B")], [(7, 8), (8.5, 8.6)])
    labelled, findings = _label_by_turns([phrase("well now", 5), phrase("me too", 7)], turns, 9)
    assert said(labelled) == [("B", "well now", 0.5), ("B", "me too", 0.5)]
    assert [(f.code, f.start, f.end) for f in findings] == [("overlap", 7, 8)]


def test_words_are_kept_when_the_diarizer_hears_nobody():
    labelled, findings = _label_by_turns([phrase("hello there")], Diarization([], []), 1)
    assert said(labelled) == [("", "hello there", 0)]
    assert [finding.code for finding in findings] == ["voices-uncertain"]


@pytest.mark.parametrize("name", ["", "nemo", "pyannote:", "pyannote:no/such/folder"])
def test_an_unknown_diarizer_is_refused(name):
    with pytest.raises(InputError, match=r"not known|no pyannote pipeline"):
        ListenOptions(diarizer=name)


def test_a_changed_folder_is_another_diarizer(tmp_path):
    (tmp_path / "config.yaml").write_text("a: 1")
    before = cache_key(f"pyannote:{tmp_path}")
    (tmp_path / "weights.bin").write_bytes(b"1")
    assert pipeline_source(f"pyannote:{tmp_path}") == tmp_path.resolve()
    assert len({before, *map(cache_key, (f"pyannote:{tmp_path}", "pyannote", "builtin"))}) == 4
