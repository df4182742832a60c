"""A new XLIFF file's units with the work of an earlier one. Units match by their source, then by their ids."""

import copy
from collections.abc import Hashable, Iterator

from tf_mumt.files.xml import Element, name_of

_BILINGUAL = ("source", "seg-source", "target", "originalData", "segment", "ignorable")
_REMARKS = ("note", "alt-trans")


def matches(units: list[Element], earlier: list[Element]) -> Iterator[tuple[Element, Element]]:
    """Tools renumber units, so one whose id is gone still serves a unit with the same source."""
    keys = {unit: (_source_key(unit), _place(unit)) for unit in units + earlier}
    wanted = {keys[unit] for unit in units}
    exact: dict[Hashable, list[Element]] = {}
    for old in earlier:
        exact.setdefault(keys[old], []).append(old)
    moved = {keys[old][0]: old for old in reversed(earlier) if keys[old] not in wanted}
    for unit in units:
        if same := exact.get(keys[unit]):
            yield unit, same.pop(0)
        elif keys[unit][0] in moved:
            yield unit, moved[keys[unit][0]]


def take_translation(unit: Element, old: Element) -> None:
    """With its segments, its states and its approval."""
    own = [child for child in unit if name_of(child) in _BILINGUAL]
    taken = [copy.deepcopy(child) for child in old if name_of(child) in _BILINGUAL]
    at, taken[-1].tail = unit.index(own[0]), own[-1].tail
    for child in own:
        unit.remove(child)
    unit[at:at] = taken
    unit.attrib.pop("approved", None)
    unit.attrib.update({name: value for name, value in old.items() if name not in unit.attrib})


def take_remarks(unit: Element, old: Element) -> None:
    """A note of a kind that the new unit has too, such as its location, is the program's, and out of date."""
    own = [each for each in unit.iter() if name_of(each) in _REMARKS]
    texts, kinds = {"".join(each.itertext()) for each in own}, set(map(_kind, own)) - {None}
    for remark in old.xpath("*|*[local-name() = 'notes']/*"):
        if (
            name_of(remark) in _REMARKS
            and "".join(remark.itertext()) not in texts
            and _kind(remark) not in kinds
        ):
            holder = unit
            if remark.getparent() is not old and (holder := unit.find("{*}notes")) is None:
                holder = unit.makeelement(remark.getparent().tag)
                next(child for child in unit if name_of(child) in _BILINGUAL).addprevious(holder)
            holder.append(copy.deepcopy(remark))


def _kind(remark: Element) -> str | None:
    return remark.get("from") or remark.get("category")


def _place(unit: Element) -> Hashable:
    files = unit.iterancestors("{*}file")
    return unit.get("id"), *(file.get("original") or file.get("id") for file in files)


def _source_key(unit: Element) -> Hashable:
    """Its letters and its codes, however a tool has divided, marked or indented them."""
    sources = unit.findall("{*}source") or unit.findall("{*}*/{*}source")
    codes = (each for source in sources for each in source.iterdescendants("{*}*"))
    text = "".join(text for source in sources for text in source.itertext())
    return "".join(text.split()), *(
        each.get("id") for each in codes if name_of(each) not in ("mrk", "sm", "em")
    )
