"""How the lines of a reply belong together: turns, statements, headings and remarks."""

import re
from dataclasses import replace

from mediaqa.formats import markup, reply_inline, reply_labels, reply_words, sentences
from mediaqa.formats.reply_draft import Draft, Piece
from mediaqa.formats.reply_labels import read_head
from mediaqa.formats.reply_lines import Line, split_lines
from mediaqa.formats.times import NO_TIME

_STUMP = re.compile(r"[\[(](?:\d[\d:.,> –—-]{0,30}|[A-Z]{0,10})")
_DANGLES = re.compile(r"(?:,| (?:the|an?|and|or|but|of|my|your|because))$")


def read_lines(text: str, draft: Draft, *, whole: bool = True) -> None:
    """Add what a text that is not JSON says. `whole` is false for a string inside JSON."""
    lines = split_lines(text, draft)
    if whole and lines and _STUMP.fullmatch(lines[-1].text):
        draft.report("truncated", "The reply stops inside a label", quote=lines.pop().text)
    reader = _Reader(lines, draft, whole)
    for index, line in enumerate(lines):
        reader.read(line, lines[index + 1] if index + 1 < len(lines) else None)
    reader.finish()


class _Reader:
    """Takes the lines in order, and knows what is still open above each."""

    def __init__(self, lines: list[Line], draft: Draft, whole: bool) -> None:
        self.draft, self.whole = draft, whole
        self.pieces: list[tuple[Piece, list[str]]] = []
        self.labelled_left = sum(bool(line.head.piece.labels()) for line in lines)
        self.labelled = self.labelled_left > 0
        self.timed_turns = any(line.head.piece.start and not line.head.piece.tag for line in lines)
        heads = [line.head.piece for line in lines]
        self.dialogue = any(head.start and head.speaker and not head.tag for head in heads)
        self.paragraphs = False
        """Whether a turn has run over a blank line, so that the last one may too."""
        self.waiting: Piece | None = None
        """Labels on lines of their own, for the words that follow."""
        self.shared = Piece()
        """A cue's times or a heading's labels, which hold for several lines."""
        self.section: str | None = None
        self.listed = False
        self.open = self.in_cue = self.keyed = self.titled = self.closing = False

    def read(self, line: Line, following: Line | None) -> None:
        """Place one line."""
        piece = line.head.piece
        self.labelled_left -= bool(piece.labels())
        if line.apart and self.in_cue and not (self.waiting and not piece.start):
            self.shared, self.in_cue = Piece(), False
        if line.head.time_of_day:
            self.draft.leave_out("A time of day", line.head.time_of_day)
        if line.row:
            self._drop_waiting()
            self._start(piece)
        elif not self.in_cue and self._in_section(line):
            self.open = False
        elif line.text.startswith(NO_TIME):
            self.shared, self.waiting = Piece(), None
            self._start(read_head(line.text.removeprefix(NO_TIME).strip()).piece)
        elif piece.labels() or line.head.numbered:
            self._labelled(line, following)
        else:
            self._unlabelled(line, following)

    def finish(self) -> None:
        """Hand the pieces over."""
        if self.waiting and self.waiting.labels():
            self.draft.report("truncated", "The reply stops after a label, before its words.")
        for piece, parts in self.pieces:
            piece.text = " ".join(filter(None, parts))
            reply_inline.take_inner_labels(piece)
            if not piece.text:
                self.draft.leave_out("A label with no words", " ".join(parts))
            elif piece.labels() <= {"tag"} and reply_words.says_undetermined(piece.text):
                self.draft.add_to("undetermined", reply_words.split_section(piece.text)[1])
            else:
                self.draft.pieces.append(piece)
        if self.whole and self.open and self.labelled and not self.draft.has("truncated"):
            *earlier, last = (piece.text for piece, _ in self.pieces)
            stops = bool(earlier) and all(map(sentences.ends_with_stop, earlier))
            unfinished = len(earlier) > 3 and last[-1:].isalpha() and len(last.split()) > 2
            if stops and (unfinished or _DANGLES.search(last[-10:])):
                self.draft.report("truncated", "The reply stops in the middle of a sentence.")

    def _start(self, piece: Piece) -> None:
        if self.waiting:
            piece.fill(self.waiting)
        piece.fill(self.shared)
        self.pieces.append((piece, [piece.text]))
        self.waiting, self.section, self.open = None, None, True
        self.titled = self.closing = False

    def _drop_waiting(self) -> None:
        if self.waiting and self.waiting.start:
            self.draft.leave_out("A time with no words", self.waiting.start)
        elif self.waiting and self.waiting.speaker:
            self.draft.leave_out("A speaker with no words", self.waiting.speaker)
        self.waiting = None

    def _in_section(self, line: Line) -> bool:
        """Take a heading of questions or of what is undetermined, or a line under one."""
        piece = line.head.piece
        section, rest = reply_words.split_section(line.text)
        if section and not self.waiting:
            self.section, self.listed, self.shared = section, bool(rest), Piece()
            asked = section == "questions"
            for text in re.split(r"(?<=\?) (?=\S)", rest) if asked else [rest]:
                self.draft.add_to(section, markup.strip_bullet(text))
            if not rest and not asked and not (line.heading or line.text.endswith(":")):
                self.draft.add_to(section, line.text)
            return True
        if not self.section:
            return False
        asks = line.text.endswith("?") and self.section == "questions"
        remark = not line.bulleted and reply_words.is_remark(line.text, beside_labels=self.listed)
        labelled = piece.start or piece.tag or (piece.speaker and not line.bulleted)
        opens = line.heading or line.text.endswith(":") or labelled
        if remark or (not asks and (opens or (self.listed and line.apart and not line.bulleted))):
            self.section = None
            return False
        items = getattr(self.draft, self.section)
        wrapped = line.text[0].islower() and not (line.bulleted or line.apart)
        if wrapped and items and len(items[-1]) < 1000 and not sentences.ends_with_stop(items[-1]):
            items[-1] += f" {line.text}"
        else:
            self.draft.add_to(self.section, re.sub(r"^Q(?:uestion )?\d?[:.] ", "", line.text))
        self.listed = True
        return True

    def _labelled(self, line: Line, following: Line | None) -> None:
        head, piece = line.head, line.head.piece
        above = self.pieces[-1][0] if self.open else None
        labels = piece.labels()
        self.keyed = head.keyed or head.numbered
        if head.keyed and (value := reply_labels.drop_text_key(piece.text)) is not None:
            piece.text = value
        if self.waiting and (labels & self.waiting.labels() or head.numbered):
            if labels & self.waiting.labels() == {"start"} and self.waiting.speaker:
                piece.fill(replace(self.waiting, start=None, end=None))
            if not (self.shared.labels() and following and line.bulleted):
                self._drop_waiting()
            self.waiting = None
        if line.cue:
            self.shared, self.in_cue = Piece(start=piece.start, end=piece.end), True
        elif (
            not self.in_cue and (labels & self.shared.labels() or line.apart) and not line.bulleted
        ):
            self.shared = self.shared if self.waiting else Piece()
        if piece.text:
            self._start(piece)
            self.titled = line.heading or (head.numbered and not sentences.has_stop(piece.text))
            return
        last = not following or following.apart
        trails = head.keyed or last or labels == {"source"}
        trails = trails and not (line.apart or line.cue or self.waiting)
        if above and labels and trails and not labels & above.labels():
            above.fill(piece)
            return
        if self.waiting:
            piece.fill(self.waiting)
        self.waiting, self.open, self.section = piece, False, None
        if not (self.in_cue or head.keyed) and following and following.bulleted:
            self.shared = replace(piece)
        elif labels == {"speaker"} and not (self.in_cue or head.keyed):
            self.shared = Piece(speaker=piece.speaker)

    def _unlabelled(self, line: Line, following: Line | None) -> None:
        text = line.text
        above, parts = self.pieces[-1] if self.open else (None, [])
        value = reply_labels.drop_text_key(text)
        if self.waiting or (above and self.titled and not (line.heading or _inner(text).start)):
            text = text if value is None else value
            if self.waiting:
                self._start(Piece(text))
            else:
                parts[-1] += "" if parts[-1].endswith((":", ".", "?", "!")) else ":"
                parts.append(text)
                self.titled = False
        elif above and self.in_cue:
            if line.bulleted:
                self._start(Piece(text))
            else:
                parts.append(text)
        elif value and following and following.head.keyed and not following.apart:
            self._start(Piece(value))
        elif above and not line.apart and self._continues(line, above, parts[-1]):
            parts.append(text)
        elif what := self._aside(line, following):
            self.draft.leave_out(what, text)
            self.open, self.shared = False, Piece()
            self.closing = self.labelled and not self.labelled_left and bool(self.pieces)
            self.closing = self.closing and what == "A remark"
        elif above and above.speaker and not line.bulleted and not _is_sound(text):
            parts.append(text)
            self.paragraphs = True
        else:
            self.shared = self.shared if line.bulleted else Piece()
            self._start(Piece(text))
            self.titled = line.heading and bool(_inner(text).start)

    def _continues(self, line: Line, above: Piece, last: str) -> bool:
        """Whether a line with no labels carries on the line directly above it."""
        if line.bulleted or line.heading or reply_words.is_remark(line.text, beside_labels=False):
            return False
        if _is_sound(line.text) and sentences.ends_with_stop(last):
            return False
        if above.speaker is not None and (above.start or not markup.split_field(line.text)[0]):
            return not (above.tag and sentences.ends_with_stop(last))
        if markup.split_field(line.text)[0] or reply_words.says_undetermined(line.text):
            return False
        if above.start and not above.tag:
            return not (sentences.ends_with_stop(last) and _inner(line.text).start)
        if sentences.ends_with_stop(last) or last.endswith(("]", ":")):
            return False
        return (
            line.indented
            or bool(_DANGLES.search(last[-10:]))
            or (line.text[0].islower() and (bool(above.labels()) or len(last) > 40))
        )

    def _aside(self, line: Line, following: Line | None) -> str | None:
        """What a line is, if it is no part of what the reply says about the recording."""
        text = line.text
        if not self.whole and not self.labelled:
            return None
        if _inner(text).labels() or reply_words.says_undetermined(text):
            return None
        outside = not self.pieces or not self.labelled_left
        edge = not self.pieces or not following
        beside = (self.labelled and outside) or (not following and line.apart and bool(self.pieces))
        if self.closing or (line.ruled and self.labelled and self.pieces and outside):
            return "A remark"
        possible = not line.bulleted and (edge or self.labelled)
        if possible and reply_words.is_remark(text, beside_labels=beside):
            return "A remark"
        if self.dialogue and outside and line.apart and not (self.paragraphs or _is_sound(text)):
            return "Text outside the timed turns"
        if following is None:
            return None
        short = len(text.split()) <= 12 and not sentences.ends_with_stop(text)
        if short and (line.heading or text.endswith(":") or markup.is_title(text)):
            return "A heading"
        first = self.labelled and not self.pieces and not _is_sound(text)
        if first and (text.endswith(":") or (short and self.timed_turns)):
            return "A heading"
        return None


def _inner(text: str) -> Piece:
    piece = Piece(text)
    reply_inline.take_inner_labels(piece)
    return piece


def _is_sound(text: str) -> bool:
    return re.fullmatch(r"[\[(][^\[\]()]{1,80}[\])]", text) is not None
