"""SRT and WebVTT. Only the cues' text is written anew. A sentence over several cues is one segment."""

import itertools
import math
import re
from dataclasses import dataclass

import regex

from tf_mumt.documents.formats.html import spelling_of
from tf_mumt.documents.inline import VERBATIM, Builder, Code, Content, Role, Spelling, plain_text, spell
from tf_mumt.documents.language import Target
from tf_mumt.documents.limits import count_segment
from tf_mumt.documents.segments import Document, Passage, Restored, ends_sentence
from tf_mumt.documents.sharing import share_out, width_of
from tf_mumt.documents.source import Source

LINE_WIDTH = 42  # characters, as is usual; a file with longer lines keeps its own width
LONGEST_PAUSE = 3.0  # seconds within a sentence
MOST_CUES = 12  # of one segment; automatic captions have no full stops

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\s*\d+:\d+[\d:,.]*\s*-+>|\s*\d+:\d+:\d+[,.]\d+\s*-*\s*$")
_TAG = re.compile(
    r"<(?P<slash>/?)(?P<name>b|i|u|s|c|v|font|lang|ruby|rt)(?:[.\s][^<>\n]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}|\{y:\w+\}",
    re.IGNORECASE,
)
_TAGS = rf"(?:{_TAG.pattern}| )*"
# What opens a speaker's turn: a dash, a name in capitals, or WebVTT's voice. A sung line has a turn too.
_SPEAKER = regex.compile(
    rf"(?:(?i:{_TAGS})(?:[-–—♪♫]|#(?= )|>>|&gt;&gt;|\p{{Lu}}[\p{{Lu}}\d .'-]{{1,24}}:(?= |$)))+ *"
    rf"|(?=(?i:{_TAGS})<v[ .])"
)
_DOTS = r"(?:\.(?: ?\.)+|…+)"
_LEADING_DOTS, _TRAILING_DOTS = regex.compile(rf"\A{_DOTS} *"), regex.compile(rf"(?r) *{_DOTS}\Z")
_FIRST_WORD = regex.compile(r"\p{L}+")
_NAME = regex.compile(r"(?<=\p{Ll},? )\p{Lu}\p{L}*")  # a word that has its capital within a sentence too
_SOUND = re.compile(r"[\[(♪♫].*[\])♪♫]")


@dataclass(slots=True)
class _Turn:
    """The lines of one cue that one speaker says."""

    lines: slice  # of the file
    start: float
    end: float
    opening: str  # position, speaker and styles around the whole turn
    content: Content
    closing: str
    speaker: str
    plain: str
    timed: bool  # its words have times of their own


def read(source: Source, to: str) -> Document:
    file = source.decode()
    lines = file.text.split("\n")
    is_vtt = file.text.startswith("WEBVTT")
    spelling = spelling_of(file.text) if is_vtt else VERBATIM
    turns = [turn for cue in _cues(lines, is_vtt, source) for turn in _turns(lines, *cue, spelling)]
    widths = (len(_TAG.sub("", line)) for turn in turns for line in lines[turn.lines])
    width = max(LINE_WIDTH, max(widths, default=0))
    sentences = _sentences(turns)
    passages = [
        Passage(
            [node for turn in group for node in (" ", *turn.content)][1:],
            group[0].lines.start + 1,
            spelling,
            _clock(group[0].start, "." if is_vtt else ","),
        )
        for group in sentences
    ]

    def write(restored: Restored) -> bytes:
        for index, line in enumerate(itertools.takewhile(bool, lines) if is_vtt and restored else ()):
            if line.startswith("Language:"):
                lines[index] = f"Language: {Target.of(to, restored).tag}"
        for group, passage in reversed(list(zip(sentences, passages, strict=True))):
            if passage.changed(restored):
                shares = share_out(passage.fill(restored), [width_of(turn.content) for turn in group])
                # With fewer words than cues, the last words stay on the screen.
                for index in range(1, len(shares)):
                    shares[index] = shares[index] or shares[index - 1]
                for turn, share in reversed(list(zip(group, shares, strict=True))):
                    lines[turn.lines] = _wrapped(turn, share, width)
        return file.encode("\n".join(lines))

    return Document(passages, write)


def _cues(lines: list[str], is_vtt: bool, source: Source) -> list[tuple[slice, float, float]]:
    """The lines of each cue's text, with its start and end."""
    timings = {}
    for index, line in enumerate(lines):
        if found := _TIMING.fullmatch(line):
            timings[index] = _seconds(*found.groups("0")[:4]), _seconds(*found.groups("0")[4:])
        elif _BROKEN_TIMING.match(line):
            source.refuse("this timing cannot be read. Write it as 00:01:02,500 --> 00:01:04,000", index + 1)
    if not timings and not is_vtt and any(map(str.strip, lines)):
        source.refuse("these are not subtitles: no line gives a timing such as 00:01:02,500 --> 00:01:04,000")
    cues = []
    for index, following in itertools.pairwise([*timings, len(lines)]):
        stop = following
        if is_vtt:  # an empty line ends a cue, and a note or the next cue's name may follow
            stop = next((at for at in range(index + 1, following) if not lines[at]), following)
        elif following < len(lines) and lines[following - 1].strip().lstrip("\ufeff").isdigit():
            stop -= 1
        cues.append((slice(index + 1, stop), *timings[index]))
    return cues


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")


def _clock(seconds: float, point: str) -> str:
    minutes, seconds = divmod(seconds, 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".replace(".", point)


def _turns(lines: list[str], cue: slice, start: float, end: float, spelling: Spelling) -> list[_Turn]:
    spans: list[slice] = []
    for index in range(cue.start, cue.stop):
        apart = any(_SOUND.fullmatch(_TAG.sub("", line).strip()) for line in lines[index - 1 : index + 1])
        if not lines[index].strip():
            continue
        if spans and spans[-1].stop == index and not apart and not _SPEAKER.match(lines[index]):
            spans[-1] = slice(spans[-1].start, index + 1)
        else:
            spans.append(slice(index, index + 1))
    return [_turn(" ".join(map(str.strip, lines[span])), span, start, end, spelling) for span in spans]


def _turn(text: str, lines: slice, start: float, end: float, spelling: Spelling) -> _Turn:
    count_segment("turn")
    text = re.sub(r" ?(?:\\N|<br ?/?>) ?", " ", text)  # the turn is wrapped again
    text = re.sub(r"</([biu])> <\1>", " ", text)  # a style that each line repeats
    speaker = opening = found[0] if (found := _SPEAKER.match(text)) else ""
    builder, done = Builder(), len(opening)
    for tag in _TAG.finditer(text, done):
        builder.add(text[done : tag.start()])
        done = tag.end()
        if tag["slash"]:
            builder.close(tag["name"].lower(), tag[0])
        elif tag["name"]:
            builder.open(tag["name"].lower(), Code(tag[0], Role.PAIR))
        else:
            builder.add(Code(tag[0], Role.MARK, ordered=True))
    builder.add(text[done:])
    content, closing = builder.finish(), ""
    while content:
        first, last = content[0], content[-1]
        if isinstance(last, Code) and last.role is Role.MARK:
            content, closing = content[:-1], last.markup + closing
        elif isinstance(first, Code) and (first.role is Role.MARK or len(content) == 1):
            content, opening, closing = (
                first.content + content[1:],
                opening + first.markup,
                first.closing + closing,
            )
        else:
            break
    timed = bool(re.search(r"<\d", text))
    return _Turn(lines, start, end, opening, content, closing, speaker, plain_text(content, spelling), timed)


def _sentences(turns: list[_Turn]) -> list[list[_Turn]]:
    """Lyrics and signs have no stop, so a sentence runs on only where something shows that it does."""
    names = {name for turn in turns for name in _NAME.findall(turn.plain)}
    has_full_stops = any(
        ends_sentence(turn.plain) and not regex.search(r"[?!？！؟…]|\.\.", turn.plain) for turn in turns
    )
    sentences: list[list[_Turn]] = []
    for turn in reversed(turns):
        rest = sentences[-1] if sentences else []
        if 0 < len(rest) < MOST_CUES and _runs_on(turn, rest, names, has_full_stops):
            rest[0].opening += _take_dots(rest[0].content, _LEADING_DOTS, 0)
            turn.closing = _take_dots(turn.content, _TRAILING_DOTS, -1) + turn.closing
            rest.insert(0, turn)
        else:
            sentences.append([turn])
    return [each for group in sentences[::-1] for each in _unless_lyrics(group)]


def _unless_lyrics(group: list[_Turn]) -> list[list[_Turn]]:
    """Lower case shows nothing where no capital starts the sentence and no stop or dots are in it."""
    first = _FIRST_WORD.search(group[0].plain)
    if first and first[0].islower() and not any(ends_sentence(turn.plain) for turn in group):
        return [[turn] for turn in group]
    return [group]


def _runs_on(turn: _Turn, rest: list[_Turn], names: set[str], has_full_stops: bool) -> bool:
    following = rest[0].plain
    if not _is_same_speech(turn, rest[0]) or not (word := _FIRST_WORD.search(following)):
        return False
    resumes = bool(word[0][0].islower() or _LEADING_DOTS.match(following))
    if ends_sentence(turn.plain):
        return resumes and bool(_TRAILING_DOTS.search(turn.plain))
    if resumes or not ends_sentence(rest[-1].plain):
        return resumes
    has_case = any(map(str.islower, turn.plain + following))
    return turn.plain.endswith(tuple(",،，、")) or (word[0] in names if has_case else has_full_stops)


def _take_dots(content: Content, dots: regex.Pattern[str], edge: int) -> str:
    """Those that carry a sentence from cue to cue are no part of it."""
    if not content:
        return ""
    if isinstance(node := content[edge], Code):
        return _take_dots(node.content, dots, edge)
    content[edge] = dots.sub("", node)
    return found[0] if (found := dots.search(node)) else ""


def _is_same_speech(turn: _Turn, following: _Turn) -> bool:
    voices = [re.findall(r"<v[ .][^>]*>", each.opening) for each in (turn, following)]
    if (
        following.speaker
        or voices[1]
        and voices[0] != voices[1]
        or following.start - turn.end > LONGEST_PAUSE
    ):
        return False
    if turn.plain.endswith(tuple("♪♫")):
        return False
    return not any(each.timed or not each.plain or _SOUND.fullmatch(each.plain) for each in (turn, following))


def _wrapped(turn: _Turn, content: Content, width: int) -> list[str]:
    """In lines of about equal length: two at most, unless the turn had more."""
    length = width_of(content) + len(_TAG.sub("", turn.opening))
    count = min(math.ceil(length / width), max(2, turn.lines.stop - turn.lines.start))
    lines = [spell(line) for line in share_out(content, [1] * max(count, 1)) if line]
    return (turn.opening + "\n".join(lines) + turn.closing).split("\n")
