"""The grammar of the labels that open a line: times, speaker, tag and source, in any order."""

import re
from dataclasses import dataclass, field

from mediaqa.formats import reply_words, times
from mediaqa.formats.reply_draft import Piece
from mediaqa.formats.reply_words import NAME, NO_SPEAKER, SOUND
from mediaqa.formats.stamps import DASH, MARKED, SPAN, STAMP, find_stamps
from mediaqa.formats.tags import read_labels
from mediaqa.formats.times import NO_TIME
from mediaqa.segments import Source

_I = re.IGNORECASE
_SEEN, _HEARD = r"seen|visuals?|video|on[ -]screen|shown", r"heard|audio|spoken"
_ONE_SENSE = rf"(?:{_SEEN}|{_HEARD})"
SOURCE = rf"(?:{_ONE_SENSE}(?: ?(?:and|[&+/,]) ?{_ONE_SENSE}| only)?|both|audio-?visual)"
_TAG = r"(?:media|context|assumption)"
BRACKETED = re.compile(r"[\[(【（<{]((?:[-–—=] ?>|[^\[\]()【】（）<>{}]){1,120}+)[\])】）>}]")
_PART = re.compile(
    rf"(?P<time>{STAMP}(?:{DASH}(?:{STAMP}|end\b))?)|(?P<tag>{_TAG})\b|(?P<source>{SOURCE})\b"
    r"|(?:source|tag|time(?:stamp)?|start|end|at|from|around|approx|see|and)\b|[ ,.;:=|@~/–—-]",
    _I,
)
_WHO_AND_WHEN = re.compile(
    rf"(?P<first>{NAME}?) ?[-–—,|@ ] ?(?P<then>{SPAN})"
    rf"|(?P<when>{SPAN}) ?[-–—,|: ] ?(?P<who>{NAME})",
    _I,
)
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,40})? ([^<>]{1,100})>")
_GAP = re.compile(r" ?(?:[:：|,;]|[-–—]{1,2}(?= |$))? ?")
_UNTIL = re.compile(rf"{DASH}[\[(]({STAMP})[\])]", _I)
_ORDINAL = re.compile(r"(?:segment|part|scene|section|chapter|clip) #?\d{1,3}\b\.?(?![:.]\d)", _I)
_BARE_TIME = re.compile(
    rf"(?P<lead>(?:at|from|around) |[@~] ?)?"
    rf"(?P<span>{SPAN}|\d{{1,5}}\.\d{{1,6}}(?:{DASH}| )\d{{1,5}}\.\d{{1,6}}(?![\w%])"
    r"|\d{1,5}\.\d{1,3}(?= (?:[-–—|] )?[^\W\d][\w ]{0,30}:))",
    _I,
)
_BARE_TAG = re.compile(r"(?:MEDIA|CONTEXT|(?i:assumption))(?= ?:| [-–—|\[(@]| \d\d?:\d\d)")
_ENDS_FIELD = r"[\"']?(?=$|\.$| ?[,;|]| [-–—] | \w+ ?[:=]| [\[(])\.?"
_KEYED = re.compile(
    rf"(?:(?:(?P<end>end|stop|to)|start|begin|from|time(?: ?stamps?| range| ?code)?)(?:[ _]time)?"
    rf" ?[:=] ?[\"'\[]?(?P<time>{STAMP}(?:{DASH}{STAMP})?)\]?"
    rf"|speaker ?[:=] ?[\"']?(?P<speaker>\d\d?|{NAME}?)(?<![.])"
    rf"|(?:source|modality|type|tag|basis) ?[:=] ?[\"'\[]?(?P<kind>{SOURCE}|{_TAG})\]?)"
    rf"{_ENDS_FIELD}|(?P<sense>seen|heard|both|seen and heard)(?=:| [-–—|] )",
    _I,
)
_TEXT_KEY = re.compile(
    r"(?:text|summary|description|content|transcript|statement|sentence|utterance) ?[:=] ?", _I
)
_WHO = re.compile(rf"(?P<who>{NAME}?)(?= ?[:：\[(|]| [-–—@] | \d{{1,3}}:\d\d|$)")
_ASIDE = re.compile(r" ?[(\[]([^()\[\]]{1,60})[)\]]")
_OWN_NAME = re.compile(
    r"(?:says|said|named?|self-identified|identifie[sd]|introduced)(?: as)?:? [\"“]?([^\"”]+).?",
    _I,
)
_AFTER_WHO = re.compile(rf" ?(?:[-–—@|] ?)?(?:[\[(]({SPAN})[\])]|({SPAN}))", _I)
_TIME_OF_DAY = re.compile(r" ?[\[(]?\d\d?:\d\d(?::\d\d)? ?[ap]\.?m\b\.?[\])]?", _I)


@dataclass
class Head:
    """The labels that open a line, and the rest of it as the piece's text."""

    piece: Piece = field(default_factory=Piece)
    keyed: bool = False
    """Whether they are written as `Name: value`."""
    bare: bool = False
    """Whether the time has no brackets."""
    numbered: bool = False
    """Whether it opens with `Segment 2` or the like."""
    label: str = ""
    """The speaker's label as written, to put back if it turns out to be no speaker."""
    time_of_day: str = ""


def read_source(text: str) -> Source | None:
    """How something was perceived, from a text that says nothing else."""
    if not re.fullmatch(SOURCE, text, _I):
        return None
    seen, heard = (re.search(rf"\b(?:{sense})\b", text, _I) for sense in (_SEEN, _HEARD))
    if "audiovisual" in text.lower() or bool(seen) == bool(heard):
        return "both"
    return "seen" if seen else "heard"


def read_marker(inside: str) -> Piece | None:
    """The labels in a pair of brackets, if they hold nothing else."""
    found, stamps, position = Piece(), [], 0
    while position < len(inside):
        part = _PART.match(inside, position)
        if not part:
            return None
        position = part.end()
        stamps += find_stamps(part["time"] or "")
        found.tag = found.tag or (read_labels(part["tag"]).tag if part["tag"] else None)
        found.source = found.source or read_source(part["source"] or "")
    set_times(found, stamps)
    return found if found.labels() else None


def set_times(piece: Piece, stamps: list[str]) -> None:
    """Give a piece the first and the last of some stamps."""
    if stamps:
        piece.start, piece.end = stamps[0], stamps[-1] if len(stamps) > 1 else None


def read_head(line: str, *, clocks: bool = False, named: bool = True) -> Head:
    """Read the labels that open a tidy line.

    `clocks` says that the reply opens its lines with bare times, so that `10:15` is one too.
    """
    head, position = Head(), 0
    if ordinal := _ORDINAL.match(line):
        after = _skip_gap(line, ordinal.end())
        if after == len(line) or after > ordinal.end() + 1 or not line[after].isalpha():
            head.numbered, position = True, after
    if clock := _TIME_OF_DAY.match(line):
        after = _skip_gap(line, clock.end())
        if _speaker(Head(), line, after):
            head.time_of_day, position = clock[0], after
    while end := (
        _voice(head, line, position)
        or _bracket(head, line, position)
        or _keyed(head, line, position, clocks)
        or _bare(head, line, position, clocks)
        or (named and _speaker(head, line, position))
    ):
        position = _skip_gap(line, end)
    head.piece.text = line[position:]
    return head


def read_speaker(text: str) -> Piece:
    """The speaker, and any name that they gave, from a text that is known to be a speaker."""
    if NO_SPEAKER.fullmatch(text):
        return Piece(speaker="")
    head, label = Head(), text.rstrip(":")
    if _speaker(head, f"{label}:", 0) == len(label):
        return head.piece
    return Piece(speaker=f"Speaker {label}" if label.isdigit() else label.strip("[]"))


def plain_labels(line: str) -> str:
    """Respell the few labels that hold words, or are words, in the form that the grammar reads."""
    line = re.sub(rf"(?i)^between ({MARKED}) and ({MARKED})", r"From \1 to \2", line)
    line = re.sub(r"^\[[?xX-]{1,2}(?::[?xX-]{2}){1,2}\]", NO_TIME, line)
    worded = re.fullmatch(rf"\[({_TAG}): ([^\[\]]+)\]\.?", line, _I)
    return f"[{worded[1]}] {worded[2]}" if worded and not read_marker(worded[2][:120]) else line


def drop_text_key(text: str) -> str | None:
    """The value of `Text: "..."`, or `None` if the text does not open with such a key."""
    key = _TEXT_KEY.match(text)
    return re.sub(r"^([\"'])(.*)\1,?$", r"\2", text[key.end() :]) if key else None


def _skip_gap(line: str, position: int) -> int:
    gap = _GAP.match(line, position)
    return gap.end() if gap else position


def _take(head: Head, found: Piece | None) -> bool:
    """A label that comes twice is part of the words."""
    if not found or found.labels() & head.piece.labels():
        return False
    head.piece.fill(found)
    return True


def _voice(head: Head, line: str, position: int) -> int:
    voice = _VOICE.match(line, position)
    return voice.end() if voice and _take(head, read_speaker(voice[1])) else 0


def _bracket(head: Head, line: str, position: int) -> int:
    if (tag := _BARE_TAG.match(line, position)) and _take(head, read_marker(tag[0])):
        return tag.end()
    marker = BRACKETED.match(line, position)
    if not marker:
        return 0
    inside, end = marker[1].strip(), marker.end()
    found = read_marker(inside)
    if found and re.fullmatch(r"\d+", inside) and (position or marker[0][0] != "["):
        return 0
    if found and found.start and not found.end and (until := _UNTIL.match(line, end)):
        found.end, end = find_stamps(until[1])[0], until.end()
    colon = line[end : end + 1] in (":", "：")
    if not found and NO_SPEAKER.fullmatch(inside) and (colon or "speaker" in inside.lower()):
        found = Piece(speaker="")
    elif not found and not SOUND.search(inside):
        both = _WHO_AND_WHEN.fullmatch(inside)
        who = (both["first"] or both["who"]) if both else inside.rstrip(":")
        sure = reply_words.is_role(who) or (marker[0][0] in "[<【" and (both or end < len(line)))
        if re.fullmatch(NAME, who) and reply_words.may_be_speaker(who) and (sure or colon):
            found = Piece(speaker=who)
            set_times(found, find_stamps(both["then"] or both["when"]) if both else [])
    return end if _take(head, found) else 0


def _keyed(head: Head, line: str, position: int, clocks: bool) -> int:
    match = _KEYED.match(line, position)
    if not match:
        return 0
    found = read_marker(match["time"] or match["kind"] or match["sense"] or "") or Piece()
    doubtful = ":" in (match["time"] or "") and times.could_be_clock(match["time"])
    if doubtful and not (clocks or found.end or head.keyed or match.end() < len(line)):
        return 0
    if match["end"]:
        found = Piece(end=found.start)
    if who := match["speaker"]:
        found = read_speaker(who)
    if not _take(head, found):
        return 0
    head.keyed = head.keyed or not match["sense"]
    return match.end()


def _bare(head: Head, line: str, position: int, clocks: bool) -> int:
    match = _BARE_TIME.match(line, position)
    if not match or head.piece.start:
        return 0
    span, after = match["span"], _skip_gap(line, match.end())
    apart = after > match.end() + 1 or line[match.end() : after] == ":" or after == len(line)
    if head.piece.speaker is not None and not (apart and (after < len(line) or not head.label)):
        return 0
    if not match["lead"] and _speaker(Head(), line, after):
        cited = True
    elif ":" not in span:
        ranged = len(find_stamps(span)) > 1 and not line[after : after + 1].islower()
        cited = apart or ranged or head.piece.tag == "MEDIA"
    elif not re.fullmatch(times.RANGE, span):
        cited = True
    elif after == len(line) and not match["lead"]:
        lone = not position and len(find_stamps(span)) == 1
        cited = clocks or not (lone and times.could_be_clock(span))
    else:
        ahead = line[position : position + 200]
        if clocks and not match["lead"]:
            ahead = re.sub(r"^\d+", "00", ahead)
        cited = times.take_leading(ahead, expected=head.piece.tag == "MEDIA")[0] is not None
    if not cited:
        return 0
    set_times(head.piece, find_stamps(span))
    head.bare = True
    return match.end()


def _speaker(head: Head, line: str, position: int) -> int:
    match = _WHO.match(line, position)
    if not match or head.piece.speaker is not None:
        return 0
    who, end = match["who"], match.end()
    unclear = NO_SPEAKER.fullmatch(who) is not None and "speaker" in who.lower()
    if not (unclear or reply_words.may_be_speaker(who)):
        return 0
    found = Piece(speaker="" if unclear else who)
    if (aside := _ASIDE.match(line, end)) and not read_marker(aside[1]):
        if own := _OWN_NAME.fullmatch(aside[1]):
            found.name, end = own[1], aside.end()
        elif not _TIME_OF_DAY.fullmatch(aside[0]):
            named = re.fullmatch(NAME, aside[1]) and reply_words.may_be_speaker(aside[1])
            if named and reply_words.is_role(who) and not reply_words.is_role(aside[1]):
                found.name = aside[1]
            else:
                found.speaker = f"{who} ({aside[1]})"
            end = aside.end()
    label, clock = line[position:end], _TIME_OF_DAY.match(line, end)
    if clock:
        end = clock.end()
    elif not head.piece.start and (when := _AFTER_WHO.match(line, end)):
        set_times(found, find_stamps(when[1] or when[2]))
        end = when.end()
    mark = line[end : end + 3].lstrip()
    role, timed = reply_words.is_role(who), bool(found.start or head.piece.start)
    if mark[:1] in (":", "："):
        is_label = not mark.startswith("://") and not (
            who[-1].isdigit() and re.match(r":\d\d", mark) and not found.start and not role
        )
    elif not mark:
        is_label = (role and (len(who) > 1 or timed)) or (bool(found.start) and who[-1] != ".")
    else:
        dashed = re.match(r"[-–—|] ", mark) is not None
        is_label = (dashed and (role or bool(found.start) or (timed and mark[0] == "|"))) or (
            role and bool(found.start) and line[end - 1] in "])" and not mark[0].islower()
        )
    if not is_label or not _take(head, found):
        return 0
    head.label = label
    head.time_of_day = clock[0].strip() if clock else head.time_of_day
    return end
