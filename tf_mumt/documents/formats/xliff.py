"""XLIFF 1.2 and 2. A target is made from copies of its source's inline elements."""

import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from tf_mumt.documents.catalogues import check_language, kept_notice
from tf_mumt.documents.finished import Finished
from tf_mumt.documents.formats.xliff_merging import matches, take_remarks, take_translation
from tf_mumt.documents.inline import Builder, Code, Content, Role, plain_text
from tf_mumt.documents.limits import TooDeep
from tf_mumt.documents.messages import Message, MessageReader, Pair, java_quoted
from tf_mumt.documents.segments import Document, Kept, Passage, Restored
from tf_mumt.documents.source import Source
from tf_mumt.documents.xml import XmlFile
from tf_mumt.files.xml import XML, Element, name_of
from tf_mumt.text.language_names import same_language

NEEDS_REVIEW = "mumt:needs-review"  # XLIFF 2 has no such state, and leaves it to a tool's subState
_UNTRANSLATED = ("new", "needs-translation", "initial")
_SUGGESTION = "{*}target[@state-qualifier='mt-suggestion']"
_TARGET_LANGUAGE = "ancestor-or-self::*[local-name() = 'target']/@xml:lang"
_FINISHED = ("translated", "reviewed", "signed-off", "final")
_STARTS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}


class _Unit(NamedTuple):
    element: Element  # a trans-unit, or in version 2 a segment
    source: Element  # in version 1, it may be the <mrk> of one segment
    target: Element | None
    scope: Element  # what names the languages: a file, or in version 2 the root

    @property
    def version_2(self) -> bool:
        return name_of(self.element) == "segment"

    @property
    def state_holder(self) -> Element | None:
        return self.element if self.version_2 else self.element.find("{*}target")

    @property
    def state(self) -> str:
        return "" if self.state_holder is None else self.state_holder.get("state", "")

    @property
    def language_attributes(self) -> tuple[str, str]:
        return ("srcLang", "trgLang") if self.version_2 else ("source-language", "target-language")

    @property
    def language(self) -> str:
        return self.scope.get(self.language_attributes[1], "")

    def is_copy(self) -> bool:
        return self.target is not None and _text(self.target) == _text(self.source)

    def is_empty(self) -> bool:
        """Some tools fill a new target with a copy of its source, or with empty segment markers."""
        if self.target is None or self.state in _UNTRANSLATED and self.is_copy():
            return True
        return not _text(self.target) and all(
            name_of(child) in ("mrk", "g", "") for child in self.target.iterdescendants()
        )

    def is_draft(self) -> bool:
        if self.version_2:
            return self.state == "translated" and self.element.get("subState") == NEEDS_REVIEW
        return self.state.startswith("needs-review") and self.element.find(_SUGGESTION) is not None

    def needs_work(self) -> bool:
        unfinished = self.is_draft() or self.state in _UNTRANSLATED or self.state.startswith("needs-")
        return self.target is None or unfinished and self.element.get("approved") != "yes"

    def reopen(self) -> None:
        if self.state_holder is not None:
            self.state_holder.set("state", "initial" if self.version_2 else "new")

    def message(self) -> Message:
        unit = self.element.getparent() if self.version_2 else self.element
        place = unit.get("resname") or unit.get("name") or unit.get("id", "")
        return Message(_content(self.source), self.source.sourceline, place=place)


def read(source: Source, to: str, earlier: Source | None = None) -> Document:
    file = _parse(source)
    notices = _claim(file.root, source, to)
    if earlier:
        notices += _merge(file.root, source, earlier, to)
    units = {unit.message(): unit for unit in _units(file.root, source)}
    kept: dict[Passage, Kept] = {
        passage: Kept(_content(unit.target), not unit.needs_work())
        for passage, unit in units.items()
        if not unit.is_empty()
    }
    if copies := sum(not unit.is_empty() for unit in _copies(list(units.values()))):
        notices.append(
            f"most targets copy their source, but those marked as finished stay: {copies:,}. "
            "To translate them, remove their state or approval"
        )

    def write(restored: Restored) -> bytes:
        for passage, unit in units.items():
            if passage not in kept:
                _write_target(unit, passage.fill(restored))
        return file.write()

    return Document(list(units), write, notices, kept=kept)


def _parse(source: Source) -> XmlFile:
    """Where most targets copy their source, a tool has filled them, and they are yet to be translated."""
    file = XmlFile(source)
    for unit in _copies(list(_units(file.root, source))):
        if unit.state not in _FINISHED and unit.element.get("approved") != "yes":
            unit.reopen()
    return file


def _copies(units: list[_Unit]) -> list[_Unit]:
    """None, unless most targets are copies."""
    filled = [unit for unit in units if unit.target is not None and _has_words(unit.target)]
    copies = [unit for unit in filled if unit.is_copy() and not unit.is_draft()]
    return copies if 2 * len(copies) > len(filled) else []


def declared_language(source: Source) -> str | None:
    """A file that is declared to be into its own source language is a template."""
    for unit in _units(XmlFile(source).root, source):
        if unit.language and unit.language != unit.scope.get(unit.language_attributes[0]):
            return unit.language
    return None


def _claim(root: Element, source: Source, to: str) -> list[str]:
    """Declares `to` where nothing is translated. Targets that copy their source are no translation."""
    scopes: dict[Element, list[_Unit]] = {}
    for unit in _units(root, source):
        scopes.setdefault(unit.scope, []).append(unit)
    notices = []
    for scope, units in scopes.items():
        language = units[0].language
        if not all(unit.is_empty() or unit.is_copy() for unit in units):
            notices += check_language(source, language, to)
        elif language and same_language(language, to) is False:
            language = ""
            for unit in units:
                unit.reopen()
        scope.set(units[0].language_attributes[1], language or to)
    return notices


def _merge(root: Element, source: Source, earlier: Source, to: str) -> list[str]:
    old_root = _parse(earlier).root
    notices = _claim(old_root, earlier, to)
    if old_root.tag != root.tag:
        earlier.refuse(f"its version of XLIFF is not that of {source.name}. Name another output")
    own, old = _by_holder(root, source), _by_holder(old_root, earlier)
    lost = {holder for holder, units in old.items() if not all(unit.is_empty() for unit in units)}
    translated, kept = set(lost), 0
    for holder, old_holder in matches(list(own), list(old)):
        lost.discard(old_holder)
        take_remarks(holder, old_holder)
        first = own[holder][0]
        first.scope.set(first.language_attributes[1], old[old_holder][0].language)
        is_finished = not any(unit.is_empty() or unit.needs_work() for unit in own[holder])
        superseded = is_finished and all(unit.needs_work() for unit in old[old_holder])
        if old_holder in translated and not superseded:
            take_translation(holder, old_holder)
            kept += 1
    if lost:  # XLIFF has no obsolete units
        notices.append(f"left out {len(lost):,} of the translations in {earlier.name}: their source is gone")
    return kept_notice(earlier, kept) + notices


def _by_holder(root: Element, source: Source) -> dict[Element, list[_Unit]]:
    """By the element that has their id. In version 2 it may have several segments."""
    holders: dict[Element, list[_Unit]] = {}
    for unit in _units(root, source):
        holders.setdefault(unit.element.getparent() if unit.version_2 else unit.element, []).append(unit)
    return holders


def read_pairs(source: Source) -> list[Pair]:
    """Without inline codes, and without targets that are missing or still need work or review."""
    return [pair for _, pair in _finished_units(source)]


def read_finished(source: Source) -> Iterator[Finished]:
    """The same, with their inline codes."""
    for unit, pair in _finished_units(source):
        yield Finished(pair, _content(unit.source), _content(unit.target))


def _finished_units(source: Source) -> Iterator[tuple[_Unit, Pair]]:
    for unit in _units(_parse(source).root, source):
        if unit.target is None or unit.needs_work():
            continue
        try:
            texts = [plain_text(_content(side, whole=True)) for side in (unit.source, unit.target)]
        except TooDeep as error:
            source.refuse(str(error), unit.source.sourceline)
        source_language, target_language = map(unit.scope.get, unit.language_attributes)
        target_language = target_language or next(iter(unit.target.xpath(_TARGET_LANGUAGE)), None)
        if all(texts):
            yield unit, Pair(unit.source.sourceline, texts[0], texts[1], source_language, target_language)


def _units(root: Element, source: Source) -> Iterator[_Unit]:
    if name_of(root) != "xliff":
        source.refuse(
            f"this is not XLIFF: it starts with <{name_of(root)[:40]}>, not <xliff>. Export it as XLIFF"
        )
    namespace = root.tag.removesuffix("xliff")
    for element in root.iter(namespace + "trans-unit", namespace + "segment"):
        text = element.find(namespace + "seg-source")
        if text is None and (text := element.find(namespace + "source")) is None:
            source.refuse(
                f"a <{name_of(element)}> has no <source>. Export the file again", element.sourceline
            )
        is_header = element.get("restype") == "x-gettext-domain-header"
        if _inherited(element, "translate") != "no" and not is_header and (len(text) or _text(text)):
            scope = root if name_of(element) == "segment" else next(element.iterancestors("{*}file"), root)
            for sides in _aligned(text, element.find(namespace + "target")):
                yield _Unit(element, *sides, scope)


def _aligned(source: Element, target: Element | None) -> Iterator[tuple[Element, Element | None]]:
    """Segment by segment, if both mark theirs. The target gets an empty one for each that it lacks."""
    marked = ".//{*}mrk[@mtype='seg']"
    segments = source.findall(marked)
    targets = {} if target is None else {each.get("mid"): each for each in target.iterfind(marked)}
    if target is None or not targets.keys() & {each.get("mid") for each in segments}:
        yield source, target
        return
    previous, gap = None, None
    for segment in segments:
        if (own := targets.get(segment.get("mid"))) is None:
            own = target.makeelement(segment.tag, segment.attrib)
            if previous is None:
                next(iter(targets.values())).addprevious(own)
            else:
                previous.tail = previous.tail or gap
                previous.addnext(own)
            own.tail = segment.tail
        previous, gap = own, segment.tail
        if len(segment) or _text(segment):
            yield segment, own


def _text(side: Element) -> str:
    return "".join(side.itertext()).strip()


def _has_words(side: Element) -> bool:
    return any(map(str.isalpha, _text(side)))


def _is_java_format(side: Element) -> bool:
    """A bundle's message goes through MessageFormat if it has arguments."""
    in_bundle = _inherited(side, "datatype") in ("javapropertyresourcebundle", "javalistresourcebundle")
    return in_bundle and bool(re.search(r"\{\d", _text(side)))


def _inherited(element: Element, attribute: str) -> str | None:
    return next(
        (each.get(attribute) for each in (element, *element.iterancestors()) if each.get(attribute)), None
    )


def _content(side: Element, whole: bool = False) -> Content:
    """With `whole`, markup within the text stays text, and so does a segment's marker."""
    indented = _inherited(side, XML + "space") != "preserve"
    reader = MessageReader("".join(side.itertext()), ["java"] * _is_java_format(side), indented)
    # No other code may come between those that keep their order, so then all keep it.
    ordered = any(each.get("canReorder") in ("no", "firstNo") for each in side.iterdescendants("{*}*"))

    def content_of(parent: Element) -> Content:
        builder = Builder()
        add_text = builder.add if whole else lambda text: reader.read(text, builder)
        add_text(parent.text or "")
        for child in parent:
            name = name_of(child)
            protected = child.get("translate") == "no" or child.get("mtype") == "protected"
            if name in ("g", "pc", "mrk"):
                segment = child.get("mtype") == "seg" and not whole
                role = Role.WORD if protected else Role.BOUNDARY if segment else Role.PAIR
                builder.add(Code(child, role, content_of(child), ordered=ordered))
            elif name in _STARTS:
                key = _STARTS[name], child.get("rid") or child.get("id")
                builder.open(key, Code(child, Role.WORD if protected else Role.PAIR, ordered=ordered))
            elif name in _STARTS.values():
                builder.close((name, child.get("startRef") or child.get("rid") or child.get("id")), child)
            else:
                builder.add(_placeholder(child, ordered))
            add_text(child.tail or "")
        return builder.finish()

    return content_of(side)


def _placeholder(element: Element, ordered: bool) -> Code:
    if element.get("ctype") == "lb" or element.get("subType") == "xlf:lb":
        return Code(element, Role.BREAK, ordered=ordered)
    if name_of(element) in ("", "it"):
        return Code(element, Role.MARK, ordered=True)
    shown = element.get("equiv-text") or element.get("disp") or ""
    return Code(element, Role.WORD, plain="" if shown.startswith("<") else shown, ordered=ordered)


def _write_target(unit: _Unit, content: Content) -> None:
    filled = _new_target(unit.source) if unit.target is None else unit.target
    filled.text, filled[:] = None, []
    _append(filled, java_quoted(content) if _is_java_format(unit.source) else content)
    target = unit.element.find("{*}target")
    if target.get(XML + "lang"):
        target.set(XML + "lang", unit.language)
    if unit.version_2:
        unit.element.attrib.update({"state": "translated", "subState": NEEDS_REVIEW})
    else:
        target.attrib.update({"state": "needs-review-translation", "state-qualifier": "mt-suggestion"})
        if unit.element.get("approved") == "yes":
            unit.element.set("approved", "no")


def _new_target(source: Element) -> Element:
    target = source.makeelement(source.tag.removesuffix(name_of(source)) + "target")
    previous = source.getprevious()
    indent = source.getparent().text if previous is None else previous.tail
    target.tail, source.tail = source.tail, indent
    source.addnext(target)
    if space := source.get(XML + "space"):
        target.set(XML + "space", space)
    return target


def _append(parent: Element, content: Content) -> None:
    for node in content:
        if (
            isinstance(node, Code)
            and not isinstance(node.markup, str)
            and name_of(node.markup) in ("g", "pc", "mrk")
        ):
            parent.append(parent.makeelement(node.markup.tag, node.markup.attrib))
            _append(parent[-1], node.content)
        elif isinstance(node, Code):
            _append(parent, [node.markup, *node.content, node.closing])
        elif not isinstance(node, str):
            parent.append(copy.deepcopy(node))
            parent[-1].tail = None
        elif len(parent):
            parent[-1].tail = (parent[-1].tail or "") + node
        else:
            parent.text = (parent.text or "") + node
