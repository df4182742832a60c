"""XML that is written back as it was read. Nothing is fetched, and a file with entities is refused."""

import re
from typing import TypeAlias

from lxml import etree

from tf_mumt.documents.source import DEEPEST, Source

Element: TypeAlias = etree._Element
XML = "{http://www.w3.org/XML/1998/namespace}"
_PROLOG = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+", re.DOTALL)
_TOO_DEEP = f"elements are nested deeper than the limit of {DEEPEST} levels"
_ENTITIES = "XML entities are not supported. Write out the characters that they stand for"


class XmlFile:
    def __init__(self, source: Source) -> None:
        self._text = source.decode(source.declaration(rb"""\A<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)"""))
        text = self._text.text
        self._prolog = found[0] if (found := _PROLOG.match(text)) else ""
        if "<!ENTITY" in self._prolog:
            source.refuse(_ENTITIES)
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, strip_cdata=False)
        try:
            self.root = etree.fromstring(text.encode(), parser)
        except etree.XMLSyntaxError as error:
            cause = re.sub(r", line \d+, column \d+$", "", error.msg or "it is empty").strip()
            damaged = f"not well-formed XML ({cause}). Look for a bare & or <, or a file cut short"
            source.refuse(_TOO_DEEP if "Excessive depth" in cause else damaged, error.lineno)
        for entity in self.root.iter(etree.Entity):
            source.refuse(_ENTITIES, entity.sourceline)
        for element in self.root.xpath("/*" * (DEEPEST + 1)):
            source.refuse(_TOO_DEEP, element.sourceline)

    def write(self) -> bytes:
        elements = (self.root, *self.root.itersiblings())
        body = "\n".join(etree.tostring(element, encoding="unicode") for element in elements)
        end = self._text.text[len(self._text.text.rstrip()) :]
        return self._text.encode(self._prolog + body + end, "xmlcharrefreplace")


def name_of(element: Element) -> str:
    """Without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
