"""Subtitles and other mark-up in a reply, rewritten as the lines that the line grammar reads."""

import re
from collections.abc import Iterator

from mediaqa.formats import reply_words
from mediaqa.formats.reply_draft import Draft
from mediaqa.formats.stamps import STAMP
from mediaqa.formats.textfiles import check_written_lines

CUE = "\ue001"
"""Opens a line of times that hold until the next blank line."""
ESTIMATED_END = "end-estimated"
"""In a WebVTT cue's identifier: its end was only chosen so that it can be shown."""
OWN_NOTE = "NOTE mediaqa:"

_I = re.IGNORECASE
_TIMING = re.compile(
    rf"(?<![^\s])(?P<start>{STAMP})(?: {{0,3}}[-–—]{{1,3}} ?> {{0,3}}|(?<=\.\d{{3}}),(?=\d:\d\d:))"
    rf"(?P<end>{STAMP})(?![\]),])(?: (?:align|position|line|size|vertical|region|[XY][12]):\S+)*+",
    _I,
)
_STYLING = re.compile(
    r"</?(?:(?:[biuc]|ruby|rt)(?:\.[\w.-]{1,60})?|(?:font|lang|span)(?: [^<>]{1,100})?)>"
    r"|</v>|<[\d:]{4,9}\.\d{3}>"
    r"|\{\\[^{}]{1,40}\}"
)
_NEXT_VOICE = re.compile(r"(?<=[^\n])(?<!\[time unknown\] )(?=<v[ .])")
_REASONING = re.compile(r"<(think|thinking|thought|reasoning|scratchpad)>", _I)
_ELEMENT = re.compile(r"<[a-z_]{1,20}((?: {1,9}[\w-]{1,20}=(?:\"[^\"<>]{0,80}\")){1,8}) ?>", _I)
_CHILD = re.compile(r"<(start|end|time|timestamp|speaker|text|source|tag)>", _I)
_WRAPPER = re.compile(
    r"</?(?:transcript\w{0,3}|segments?|summary|answer|output|response|result|turn|utterance|p|div"
    r"|table|tbody|thead|tt|body|li|ul|ol|asr_text)>"
    r"|</(?:start|end|time|timestamp|speaker|text|source|tag)>|<\?xml[^<>]{0,80}>",
    _I,
)
_TIMED_BOTH_ENDS = re.compile(r"\[(\d{1,5}\.\d{1,3})\](\[S\d\d?\][^\[\n]++)\[(\d{1,5}\.\d{1,3})\]")
_WHISPER = re.compile(r"<\|([\d.]{1,9})\|>([^<]++)<\|([\d.]{1,9})\|>")


def without_reasoning(text: str, draft: Draft) -> str:
    """Leave out what a model thought aloud. Some servers send only the closing tag."""
    before, closer, after = text.partition("</think>")
    if closer and not _REASONING.search(before):
        draft.leave_out("The model's reasoning", before)
        text = after
    kept, position = [], 0
    while opening := _REASONING.search(text, position):
        closing = re.compile(f"</{opening[1]}>", _I).search(text, opening.end())
        thought = text[opening.end() : closing.start() if closing else None]
        if thought.strip():
            draft.leave_out("The model's reasoning", thought)
        if not closing:
            draft.report("truncated", "The reply stops inside the model's reasoning.")
        kept.append(text[position : opening.start()])
        position = closing.end() if closing else len(text)
    return "\n".join([*kept, text[position:]])


def plain_lines(text: str, draft: Draft) -> list[str]:
    """The lines of a text, with cues, voices and elements turned into labels."""
    text = text.replace(CUE, "")
    text = _TIMED_BOTH_ENDS.sub(r"\n[\1s - \3s] \2\n", text)
    if "<" in text:
        text = _WHISPER.sub(r"\n[\1s - \3s] \2\n", text)
        text = re.sub(r"<\|\w{1,30}\|>", "", text)
        text = _ELEMENT.sub(_attributes, text)
        text = re.sub(r"\s{0,40}+<t[dh]>", "| ", re.sub(r"</t[dh]>", " ", text))
        text = re.sub(r"\s{0,40}+</tr>\s{0,40}+", "|\n", text).replace("<tr>", "")
        text = _WRAPPER.sub("\n", _CHILD.sub(r"\1: ", text))
    text = _NEXT_VOICE.sub("\n", _STYLING.sub("", text))
    check_written_lines(text, draft.name)
    lines = text.strip().split("\n")
    return list(_cue_lines(lines, draft)) if "WEBVTT" in text or _TIMING.search(text) else lines


def _attributes(element: re.Match[str]) -> str:
    pairs = re.findall(r'([\w-]+)="([^"]*)"', element[1])
    fields = [f"{key}: {value}" for key, value in pairs if key not in ("id", "class", "xmlns")]
    return "\n\n" + "".join(f"{field}\n" for field in fields) + ("text: " if fields else "")


def _cue_lines(lines: list[str], draft: Draft) -> Iterator[str]:
    skipping, number, estimated, block = False, 0, False, ""
    for index, line in enumerate(lines):
        line = line.strip()
        opens_block = not index or not lines[index - 1].strip() or lines[index - 1][:3] == "```"
        timings = list(_TIMING.finditer(line))
        if timings and not re.fullmatch(r"(?:\d{1,6}\.? )?", line[: timings[0].start()]):
            timings = timings if line.startswith("WEBVTT") else []
        skipping = skipping and bool(line) and not timings
        skipping = skipping and not (
            block == "WEBVTT" and not re.match(r"[A-Z][\w-]+[:=]|\d+$", line)
        )
        if (
            opens_block
            and not timings
            and re.match(r"(?:WEBVTT|NOTE)(?: |$)|(?:STYLE|REGION)$", line)
        ):
            note, block = line.removeprefix("NOTE "), line.split()[0]
            skipping = not reply_words.split_section(note)[0]
            if not skipping:
                yield note
            elif line not in ("WEBVTT", "STYLE", "REGION") and not line.startswith(OWN_NOTE):
                draft.leave_out("A note", " ".join([line, *lines[index + 1 : index + 2]]))
        elif timings:
            for timing, following in zip(timings, [*timings[1:], None], strict=True):
                number += 1
                words = line[timing.end() : following.start() if following else None].strip()
                if following:
                    words = re.sub(rf"(?:^| ){number + 1}$", "", words)
                until = "" if estimated else f" - {timing['end']}"
                yield from ("", f"{CUE}[{timing['start']}{until}] {words.lstrip(':|')}")
            estimated = False
        elif not skipping:
            ahead = next(filter(str.strip, lines[index + 1 : index + 3]), "").strip()
            adjacent = index + 1 < len(lines) and lines[index + 1].strip()
            counted = re.fullmatch(r"\d{1,6}\.?", line) and (
                opens_block or line.rstrip(".") == str(number + 1)
            )
            named = opens_block and adjacent and re.fullmatch(rf"[\w-]+|\d+ {ESTIMATED_END}", line)
            if (counted or named) and _TIMING.match(ahead):
                estimated = line.endswith(ESTIMATED_END)
            elif number and opens_block and _is_stump(lines[index : index + 3]):
                draft.report("truncated", "The subtitles stop inside a cue's number or times.")
                return
            else:
                yield line


def _is_stump(last_lines: list[str]) -> bool:
    return len(last_lines) < 3 and all(re.fullmatch(r"[\d:.,> -]+", line) for line in last_lines)
