"""XML that is written back as it was read."""

from lxml import etree

from tf_mumt.documents.source import Source
from tf_mumt.files.xml import DECLARATION, parse_xml, prolog_of


class XmlFile:
    def __init__(self, source: Source) -> None:
        self._text = source.decode(source.declaration(DECLARATION))
        self.root = parse_xml(self._text.text, source.name)

    def write(self) -> bytes:
        elements = (self.root, *self.root.itersiblings())
        body = "\n".join(etree.tostring(element, encoding="unicode") for element in elements)
        end = self._text.text[len(self._text.text.rstrip()) :]
        return self._text.encode(prolog_of(self._text.text) + body + end, "xmlcharrefreplace")
