"""The descriptive text in Adobe's XMP, or in the EBU's XML. It is only read."""

from xml.etree import ElementTree

_NAMES = ("description", "logComment", "subject")


def texts_of(xml: bytes) -> dict[str, str]:
    """Each may be an element or an attribute."""
    try:
        root = ElementTree.fromstring(xml.partition(b"\0")[0].strip())
    except (ElementTree.ParseError, LookupError, ValueError):
        return {}
    found = {}
    for name in _NAMES:
        texts = [text for element in root.iterfind(f".//{{*}}{name}") for text in element.itertext()]
        for element in root.iter():
            texts += [text for key, text in element.items() if key.endswith(f"}}{name}")]
        found[name] = " ".join(" ".join(texts).split())
    return found
