"""What in a text is not language: tags, indents, list markers and enclosing marks. Patterns for RE2."""

from tf_mumt.text.rewriting import FENCE, Rule
from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS

# A piece of markup is set between fences, and opens with its kind. A tag's own text is kept aside meanwhile.
TAG, OPENER, CLOSER, ALONE = "\x04\x05\x06\x07"
OWN_MARKS = r"[\x01-\x07]"
SPACE = r"[\t\p{Zs}]"

_STOP = f"[{STOPS}{UNSPACED_STOPS}]"
_NAME = r"[A-Za-z][A-Za-z0-9_:.-]*"
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'<>=]+)"""
# A word with no value counts only beside one that has: <not a tag> is text.
_ATTRIBUTES = rf"(?:(?: +{_NAME})* +{_NAME} *= *{_VALUE}(?: +{_NAME}(?: *= *{_VALUE})?)*)? *"
_OPAQUE = "(?i:script|style|code|kbd|samp|ph|bpt|ept)"  # elements that hold code
_BLOCK = (
    "(?i:p|div|br|hr|h[1-6]|li|ul|ol|dl|dt|dd|table|thead|tbody|tfoot|tr|td|th|caption|blockquote|pre|section"
    "|article|aside|header|footer|nav|main|figure|figcaption|summary|details|option|title|head|body|html)"
)
_BBCODE = (
    "(?i:b|i|u|s|url|email|img|color|size|font|quote|code|list|sub|sup|center|left|right|spoiler|link"
    "|bold|italic|underline|strike|dim|red|green|blue|yellow)"
)
ANSI = r"(?:\x1b\[[0-9;:?]*[A-Za-z])+"
_TAGS = "|".join(
    [
        rf"<{_OPAQUE}{_ATTRIBUTES}>[^<\n]*</{_OPAQUE}>",
        rf"<(?:{_NAME}|[0-9]{{1,3}}){_ATTRIBUTES}/?>|</(?:{_NAME}|[0-9]{{1,3}}) *>",
        r"<!--[^\n]*?-->|<[!?][A-Za-z][^<>\n]*>",
        rf"\[{_BBCODE}(?:=[^\[\]\n]*)?\]|\[/{_BBCODE}?\]|\[\*\]",
        ANSI,
        r"\{\\[a-z0-9][^{}\n]*\}|<v(?:\.[\w.]+)? [^<>\n]+>",  # subtitles' styles and voices
        r"<!\[CDATA\[|\]\]>",
        r"[\x{202a}-\x{202e}\x{2066}-\x{2069}]",  # embeddings and isolates of direction
    ]
)
# An escape such as \n counts as a tag between sentences. Elsewhere it may be part of a path, or of code.
_ESCAPES = r"(?:\\[nrt])+"
TAG_RULE: Rule = (rf"({_TAGS})|(\pL{_STOP})({_ESCAPES})([\pL -]|(?m:$))", rf"\2{FENCE}\1\3{FENCE}\4")
# Each of these matches a whole tag.
BLOCK_TAG = rf"</?{_BLOCK}(?:[ /].*)?>|\[\*\]|\[/?(?i:quote|list)\b.*|{_ESCAPES}"
CLOSING_TAG = r"[<\[]/.*|\x1b\[(?:0*|2[2-9]|39|49)m(?:\x1b\[0*K)?|[\x{202c}\x{2069}]"
LONE_TAG = r"<.*/>|<[!?].*|<.*</.*|\x1b.*[^m]|[{\]].*"
EMPTY_ELEMENT = r"<[^<]*/>"
# They leave what the two tags of a pair share.
NAME_RULES: tuple[Rule, ...] = ((r"(?m)^(?:[^<\n]|<$).*", ""), (r"(?m)^</?([^ />\n]*).*", r"\1"))

_PIECE = rf"{FENCE}[^{FENCE}\n]*{FENCE}"
_INVISIBLE = r"[\x{200b}\x{200e}\x{200f}\x{2060}\x{61c}]"
_EDGE = rf"(?:{_PIECE}|{TAG}|{SPACE})*"
_BULLETS = "•‣⁃◦▪▫●○■□◆◇►▸▶➢➤→✓✔✗☐☑☒★☆・·※"
_NUMBER = r"\p{Nd}{1,3}(?:\.\p{Nd}{1,3})*"
_ROMAN = "[ivx]{1,5}|[IVX]{1,5}"
_MARKER = (
    rf"§+{SPACE}?{_NUMBER}[a-z]?|(?:{_NUMBER}|\pL)\.[-–)]"
    rf"|[-–—*+§{_BULLETS}]|#{{1,6}}|>+|//+|={{2,6}}|\[[ xX]\]|{_NUMBER}[.)]|\[{_NUMBER}\]"
    r"|[1-9](?:\.[0-9]){2,}|[-=]>|[\x{2190}-\x{21ff}\x{2756}\x{2794}-\x{27be}\x{f0a7}-\x{f0fc}]|\p{Nl}[.)]"
    rf"|\(?(?:{_NUMBER}|\pL|{_ROMAN})\)|(?:[a-hA-H]|{_ROMAN})\."
)
_UNSPACED_MARKER = (
    rf"[{_BULLETS}\x{{2460}}-\x{{249b}}\x{{2776}}-\x{{2793}}]|[\p{{Nd}}一二三四五六七八九十]{{1,3}}[、）]"
    r"|[（(][\p{Nd}一二三四五六七八九十]{1,3}[）)]"
)
_DOUBLE = '"“”„«»「」『』'
_ORNAMENT = r"""(?:[|~=*/<>{}-]|"{3}|'{3}|&(?:quot|[lr]aquo|[blr]dquo);)+"""
_REFERENCES = r"(?:\[[0-9]{1,3}\])+"
# After a stop, these would hide the end of the sentence: notes' marks and smileys.
_TRAILER = r"(?:[¹²³⁰⁴-⁹†‡]| ?[:;]-?[()])+"


def _fenced(kind: str, group: int) -> str:
    return rf"{FENCE}{kind}\{group}{FENCE}"


_AS_LONE = rf"\1{_fenced(ALONE, 2)}\3"
_AS_PAIR = rf"\1{_fenced(OPENER, 2)}\3{_fenced(CLOSER, 4)}\5"


def _emphasis(mark: str, count: int) -> Rule:
    edge, outside = rf"(?:{_PIECE}|[^{mark}\s{FENCE}])", rf"[^\pL\pN{mark}\n\\{OPENER}{CLOSER}{ALONE}%/=]"
    inside = rf"{edge}(?:(?:{edge}| )*{edge})?"
    marks = f"[{mark}]{{{count}}}"
    return rf"(?m)(^|{outside})({marks})({inside})({marks})($|{outside})", _AS_PAIR


def _enclosures(openers: str, closers: str, also_inside: str = "") -> list[Rule]:
    """Around a whole line, and around whole sentences within one."""
    inside = rf"(?:{_PIECE}|[^{openers}{closers}{FENCE}\n]{also_inside})"
    opener, closer = rf"[{openers}]{SPACE}?", rf"{SPACE}?[{closers}]"
    # Where one mark both opens and closes, only a space shows which it does.
    nested = (
        " " * any(mark in closers for mark in openers if mark != "\\")
        + rf"[{openers}][^\s{openers}{closers}{FENCE}]{inside}*[{closers}]"
    )
    line = rf"(?m)^({_EDGE})({opener})((?:{inside}|{nested})+?)({closer})({_STOP}?{_EDGE})$"
    sentences = (
        rf"(?m)(^{_EDGE}|{_STOP}(?:{_PIECE}|{TAG})* )({opener})({inside}+{_STOP}{TAG}*)({closer})"
        rf"({_EDGE}$|(?:{_PIECE}|{TAG})* [^\p{{Ll}}\n])"
    )
    return [(line, _AS_PAIR), *[(sentences, _AS_PAIR)] * 2]  # one match takes the start of the next


_MARKERS = (rf"(?m)^({_EDGE})((?:{_MARKER})(?:{SPACE}+(?:{_MARKER}))*)({TAG}*{SPACE})", _AS_LONE)
_BRACKETS = _enclosures(r"(\[（【《〈", r")\]）】》〉")
# For lines with TAG in the place of each tag.
FRAME_RULES: tuple[Rule, ...] = (
    (rf"(?m)^((?:{SPACE}|{_INVISIBLE})+)([^\s\p{{Zs}}])", rf"{_fenced(ALONE, 1)}\2"),
    (
        rf"(?m)^({_EDGE})({_ORNAMENT} ?)(\p{{Lu}}\pL* [^|~*<>{{}}{FENCE}\n]*{_STOP})( ?{_ORNAMENT})({_EDGE})$",
        _AS_PAIR,
    ),
    _MARKERS,
    (rf"(?m)^({_EDGE})(\p{{Nd}}{{1,2}}(?:[.)]|[:/–-] | [-–] ))([\p{{Lu}}\p{{Lo}}][\pL\pM ])", _AS_LONE),
    (rf"(?m)^({_EDGE})({_UNSPACED_MARKER})", rf"\1{_fenced(ALONE, 2)}"),
    (
        rf"(?m)^({_EDGE})(\p{{Nd}}{{1,2}}(?:\.\p{{Nd}}{{1,2}})+)({SPACE}+\p{{Lu}}\pL*(?: \pL+){{0,4}}$)",
        _AS_LONE,
    ),
    (rf"(?m)([^\s{FENCE}]{SPACE}*)({_INVISIBLE}+| #{{1,6}}| ={{2,6}})$", rf"\1{_fenced(ALONE, 2)}"),
    (rf"(?m)(^|[^\n{OPENER}{ALONE}])(!?\[)([^\[\]{FENCE}\n]+)(\]\([^()\s{FENCE}{TAG}]+\))()", _AS_PAIR),
    *(_emphasis(*each) for each in (("*", 3), ("*", 2), ("_", 2), ("~", 2), ("*", 1), ("_", 1))),
    (rf"(?m)(\pL{_STOP})({_TRAILER})( |{_EDGE}$)", _AS_LONE),
    (rf"(?m)([\pL\pM,{_DOUBLE}]|{_STOP})({_REFERENCES})([.,;]?(?: |{_EDGE}$))", _AS_LONE),
    *_BRACKETS,
    *_enclosures(_DOUBLE, _DOUBLE),
    _enclosures("'‘‚‹›", "'’‘‹›", r"|\pL['’]\pL")[0],
    _BRACKETS[0],
    _MARKERS,  # those within an enclosure
)
# Every text with markup has one of these, and looking for them is far quicker than the rules.
SIGN_OF_MARKUP = (
    r"[<\[*_~\x1b\x{202a}-\x{202e}\x{2066}-\x{2069}]"
    rf"|(?m:^(?:[^\pL\n]|[一二三四五六七八九十]|\pL{{1,5}}[.)])|(?:{_INVISIBLE}|[#=])\r?$)"
    rf"|{_STOP} [{_DOUBLE}(（【《〈]|{_STOP}(?:{_TRAILER}|{_ESCAPES})|\{{\\|\]\]>"
)
