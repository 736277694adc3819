"""People's text, and file names, made fit to store and show."""

import re

YES, NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")


def printable(text: str) -> str:
    """Bytes of a file's name that are not UTF-8 become replacement marks."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def one_line(text: str) -> str:
    """Printable, and without the control characters that XML and tags cannot hold."""
    return " ".join(re.sub("[\x00-\x1f\x7f\ufffe\uffff]", " ", printable(text)).split())


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
