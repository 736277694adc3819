"""Make text and file names safe to store and show, and decode people's text files."""

import codecs
import math
import re

YES = ("yes", "y", "true", "1", "x")
NO = ("no", "n", "false", "0")

_UTF_16 = ["utf_16_le", "utf_16_be", "utf_16"]
# The common subsets of the Chinese and Korean pages: the whole pages would also accept Japanese.
_NON_LATIN_CODE_PAGES = ["cp932", "gb2312", "euc_kr", "cp950", "cp1253", "cp1251"]

# How words of other languages look when they are misread as Windows-1252.
_NON_LATIN_WORD = re.compile(
    r"""
    [^ -~]{4} | ^[À-ÿ]{3}  # a run of accents, as in Ñîáàêà
    | \u201a[^ -~] | ƒ  # the first bytes of Japanese kana
    """,
    re.VERBOSE,
)
_CENTRAL_EUROPEAN_WORD = re.compile(
    r"""
    [ìù][a-zá-ýšž] | è[aeouk] | [ptv]ø[ei]  # Czech ě, ů, č and ř, as in hlasitìji, koèka and dveøe
    | [šžøè].{0,9}[áíý] | [áí].{0,9}[šžøèì] | [šž].?[éì] | é[šž]  # accents that only Czech combines
    | [a-zó][³¹¿][a-z¹ê] | œ[cælmnw]  # Polish, as in g³oœno
    | õ(?!e)  # Hungarian ő
    """,
    re.VERBOSE | re.IGNORECASE,
)


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or a Windows code page. Invalid bytes become replacement characters."""
    from charset_normalizer import from_bytes  # imported late, so that commands start quickly

    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
        sample, encodings = data, _UTF_16
    else:
        # Paths and English cells would outweigh the few words that show the encoding.
        words = [word for word in re.split(rb"[\0-/;]", data) if not word.isascii()]
        sample, encodings = b" ".join(words), ["utf_8", *_plausible_code_pages(words)]
    matches = from_bytes(sample, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    # Valid UTF-8 is never an accident. Otherwise the first match is the likeliest.
    best = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    return data.decode(best.encoding if best else encodings[-1], "replace").replace("\ufeff", "")


def _plausible_code_pages(words: list[bytes]) -> list[str]:
    """Narrow the choice, because charset-normalizer alone takes most short Western tables for Czech."""
    western = [word.decode("cp1252", "replace") for word in words]
    if sum(bool(_NON_LATIN_WORD.search(word)) for word in western) > len(words) / 3:
        return _NON_LATIN_CODE_PAGES
    if sum(bool(_CENTRAL_EUROPEAN_WORD.search(word)) for word in western) > len(words) / 10:
        return ["cp1250"]
    return ["cp1252"]


def printable(text: str) -> str:
    """Replace the bytes of a file name that are not UTF-8 with replacement characters."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def one_line(text: str) -> str:
    """Collapse white space, and remove the characters that XML and audio metadata cannot hold."""
    return " ".join(re.sub("[\x00-\x1f\x7f\ufffe\uffff]", " ", printable(text)).split())


def count_of(number: int, noun: str) -> str:
    """A number with its noun, such as "1 file" or "2,000 files"."""
    plural = "" if number == 1 else "s"
    return f"{number:,} {noun}{plural}"
