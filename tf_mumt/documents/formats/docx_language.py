"""The proofing language and the direction of a translated Word file."""

import copy

import regex

from tf_mumt.documents.language import RIGHT_TO_LEFT, Target
from tf_mumt.files.xml import Element, name_of

# Word refuses properties out of their order. For each holder of a direction: its property, and those after it.
_DIRECTION = {
    "pPr": "bidi adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc "
    "textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange",
    "sectPr": "bidi rtlGutter docGrid printerSettings sectPrChange",
    "tblPr": "bidiVisual tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd tblBorders shd "
    "tblLayout tblCellMar tblLook tblCaption tblDescription tblPrChange",
    "rPr": "rtl cs em lang eastAsianLayout specVanish oMath rPrChange",
}
_LEFT_TO_RIGHT = regex.compile(
    rf"((?=\p{{L}})\p{{Bidi_Class=L}}(?:[^{RIGHT_TO_LEFT}]*[^\W{RIGHT_TO_LEFT}])?)"
)


def set_direction(root: Element, target: Target) -> None:
    """Of the paragraphs, tables and sections of a part."""
    w = _namespace(root)
    for element in list(root.iter(w + "p", w + "tbl", w + "sectPr")):
        if not name_of(element.getparent()).endswith("Change"):
            _direct(element, target.right_to_left)


def set_styles(root: Element, target: Target) -> None:
    """So that no style turns the text back, and what is typed later is proofed in the same language."""
    w = _namespace(root)
    for element in list(root.iter(w + "bidi", w + "bidiVisual", w + "rtl")):
        if not target.right_to_left:
            element.getparent().remove(element)
    for element in root.iter(w + "lang"):
        _name_language(element, target)


def set_runs(paragraph: Element, target: Target) -> None:
    """Words from left to right get runs of their own: in the others, Word would reverse their order."""
    w = _namespace(paragraph)
    for text in list(paragraph.iter(w + "t")):
        run = text.getparent()
        if next(text.iterancestors(w + "p")) is not paragraph or len(run) > 1 + (run[0].tag == w + "rPr"):
            continue
        _share_looks(properties := _properties(run))
        _name_language(_property(properties, "lang"), target)
        _direct(run, False)
        if target.right_to_left:
            for index, piece in enumerate(_LEFT_TO_RIGHT.split(text.text or "")):
                if piece:
                    run.addprevious(part := copy.deepcopy(run))
                    part[-1].text = piece
                    _direct(part, index % 2 == 0)
            run.getparent().remove(run)


def _share_looks(properties: Element) -> None:
    """Complex scripts, such as Arabic, have a bold, an italic and a size of their own."""
    w = _namespace(properties)
    was_complex = any(
        each.get(w + "val") not in ("0", "false") for each in properties.iterchildren(w + "rtl", w + "cs")
    )
    for name in ("b", "i", "sz"):
        own, other = (w + name + "Cs", w + name) if was_complex else (w + name, w + name + "Cs")
        if (look := properties.find(own)) is not None:
            _remove(properties, other)
            (look.addprevious if was_complex else look.addnext)(look.makeelement(other, look.attrib))
    _remove(properties, w + "cs")


def _name_language(lang: Element, target: Target) -> None:
    """Word reads one of the three, by the script."""
    lang.attrib.update({_namespace(lang) + name: target.tag for name in ("val", "eastAsia", "bidi")})


def _direct(element: Element, right_to_left: bool) -> None:
    properties = element if name_of(element) == "sectPr" else _properties(element)
    name = _DIRECTION[name_of(properties)].split()[0]
    _remove(properties, _namespace(element) + name)
    if right_to_left:
        _property(properties, name)
    elif properties is not element and not len(properties) and name_of(element) != "tbl":
        element.remove(properties)


def _properties(element: Element) -> Element:
    if (properties := element.find(element.tag + "Pr")) is None:
        element.insert(0, properties := element.makeelement(element.tag + "Pr"))
    return properties


def _property(properties: Element, name: str) -> Element:
    w, order = _namespace(properties), _DIRECTION[name_of(properties)].split()
    if (found := properties.find(w + name)) is None:
        later = order[order.index(name) :]
        after = (at for at, each in enumerate(properties) if name_of(each) in later or _namespace(each) != w)
        properties.insert(next(after, len(properties)), found := properties.makeelement(w + name))
    return found


def _remove(properties: Element, tag: str) -> None:
    for each in properties.findall(tag):
        properties.remove(each)


def _namespace(element: Element) -> str:
    return str(element.tag).removesuffix(name_of(element))
