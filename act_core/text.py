"""Make text and file names safe to store and show, and decode people's text files."""

import re

YES = ("yes", "y", "true", "1", "x")
NO = ("no", "n", "false", "0")

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WINDOWS_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "big5", "gb18030")
_ASCII_CELL = re.compile(rb"(?<![^,;\t\n])[^,;\t\n\0\x80-\xff]*[,;\t\n]")


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or a Windows code page. Invalid bytes become replacement characters."""
    import chardet  # imported late, so that commands start quickly

    # ASCII cells would sway chardet's guess at the language, and fill the 16 KB that it scores.
    detected = chardet.detect(_ASCII_CELL.sub(b"", data), include_encodings=_UNICODE + _WINDOWS_CODE_PAGES)
    return data.decode(detected["encoding"] or "cp1252", "replace").replace("\ufeff", "")


def printable(text: str) -> str:
    """Replace the bytes of a file name that are not UTF-8 with replacement characters."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def one_line(text: str) -> str:
    """Collapse white space, and remove the characters that XML and audio metadata cannot hold."""
    return " ".join(re.sub("[\x00-\x1f\x7f\ufffe\uffff]", " ", printable(text)).split())


def uncapitalised(text: str) -> str:
    """Without the capital that begins a sentence. Beside other capitals it may be a name's, and so stays."""
    return text.lower() if text[1:] == text[1:].lower() else text


def count_of(number: int, noun: str) -> str:
    """A number with its noun, such as "1 file" or "2,000 files"."""
    plural = "" if number == 1 else "s"
    return f"{number:,} {noun}{plural}"
