"""Build XML from people's text, without the characters that XML cannot hold."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from act_core.text import one_line

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def add(parent: Element, name: str, text: str, **attributes: str) -> None:
    element = SubElement(parent, name, {key: one_line(value) for key, value in attributes.items()})
    element.text = one_line(text)


def add_given(parent: Element, name: str, text: str | None, **attributes: str) -> None:
    if text:
        add(parent, name, text, **attributes)


def serialised(document: Element) -> str:
    indent(document)
    return tostring(document, encoding="unicode") + "\n"
