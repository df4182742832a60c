"""XML, whole or as a stream. Nothing is fetched, and entities, the stuff of XML bombs, are refused."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TypeAlias

from lxml import etree

from tf_mumt.errors import DocumentError

Element: TypeAlias = etree._Element
XML = "{http://www.w3.org/XML/1998/namespace}"
DECLARATION = rb"""\A<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)"""
DEEPEST_XML = 100
LARGEST_UNIT = 4_000_000  # bytes from the end of one unit to the end of the next
_SAFE = {"encoding": "utf-8", "resolve_entities": False, "no_network": True}
_PROLOG = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+", re.DOTALL)
_TOO_DEEP = f"elements are nested deeper than the limit of {DEEPEST_XML} levels"
_ENTITIES = "XML entities are not supported. Write out the characters that they stand for"


def parse_xml(text: str, name: Path | str) -> Element:
    with _well_formed(name):
        root = etree.fromstring(text.encode(), etree.XMLParser(strip_cdata=False, **_SAFE))
    _refuse_unsafe(root, name)
    return root


def stream_xml(texts: Iterable[str], name: Path | str, kind: str, unit: str) -> Iterator[Element]:
    """Each `unit` of a file whose root is `kind`. Those already given are dropped from the tree."""
    tags = (f"{{*}}{kind}", f"{{*}}{unit}")
    parser = etree.XMLPullParser(("start", "end"), tag=tags, remove_comments=True, remove_pis=True, **_SAFE)
    other_kind = f"this is not {kind.upper()}: it does not start with <{kind}>. Export it as {kind.upper()}"
    root, unfinished = None, 0
    for block in (text.encode(errors="replace") for text in texts):
        with _well_formed(name):
            parser.feed(block)
        events = list(parser.read_events())
        root = events[0][1].getroottree().getroot() if events else root
        units = [element for event, element in events if event == "end" and name_of(element) == unit]
        unfinished = 0 if units else unfinished + len(block)
        if unfinished > LARGEST_UNIT:
            too_large = f"a <{unit}> is larger than the limit of {LARGEST_UNIT:,} bytes"
            refuse_xml(name, None, other_kind if root is None else too_large)
        if units:
            if name_of(root) != kind:
                refuse_xml(name, None, other_kind)
            _refuse_unsafe(root, name)
            yield from map(_without_namespaces, units)
            parent = units[-1].getparent()
            del events, units, parent[:-1]  # the last may still be open
    with _well_formed(name):
        root = parser.close()
    if name_of(root) != kind:
        refuse_xml(name, None, other_kind)
    _refuse_unsafe(root, name)


def prolog_of(text: str) -> str:
    """All that stands before the root."""
    return found[0] if (found := _PROLOG.match(text)) else ""


def name_of(element: Element) -> str:
    """Without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def refuse_xml(name: Path | str, line: int | None, problem: str) -> NoReturn:
    raise DocumentError.at(name, f": {problem}.", line) from None


def _without_namespaces(unit: Element) -> Element:
    for element in unit.iter(etree.Element) if "}" in unit.tag else ():
        element.tag = name_of(element)
    return unit


def _refuse_unsafe(root: Element, name: Path | str) -> None:
    if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
        refuse_xml(name, None, _ENTITIES)
    for entity in root.iter(etree.Entity):
        refuse_xml(name, entity.sourceline, _ENTITIES)
    for element in root.xpath("/*" * (DEEPEST_XML + 1)):
        refuse_xml(name, element.sourceline, _TOO_DEEP)


@contextmanager
def _well_formed(name: Path | str) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg or "it is empty").strip()
        damaged = f"not well-formed XML ({cause}). Look for a bare & or <, or a file cut short"
        known = _TOO_DEEP if "Excessive depth" in cause else _ENTITIES if "amplification" in cause else None
        refuse_xml(name, error.lineno, known or damaged)
