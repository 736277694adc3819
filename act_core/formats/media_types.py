"""Media types by file extension. Python's `mimetypes` reads the machine's own table, so its answers vary."""

from pathlib import PurePath

# IANA's registered type where there is one, and otherwise the one in common use.
_EXTENSIONS = {
    "application/mxf": "mxf",
    "application/vnd.rn-realmedia": "rm rmvb",
    "application/vnd.ms-asf": "asf",
    "audio/3gpp": "3ga",
    "audio/AMR": "amr",
    "audio/AMR-WB": "awb",
    "audio/aac": "aac adts",
    "audio/ac3": "ac3",
    "audio/basic": "au snd",
    "audio/eac3": "eac3 ec3",
    "audio/flac": "flac",
    "audio/matroska": "mka",
    "audio/mp4": "alac f4a m4a m4b m4r",
    "audio/mpeg": "mp2 mp3 mpa",
    "audio/ogg": "oga ogg opus spx",
    "audio/vnd.dts": "dts",
    "audio/vnd.rn-realaudio": "ra",
    "audio/wav": "bwf rf64 wav wave",
    "audio/webm": "weba",
    "audio/x-aiff": "aif aifc aiff",
    "audio/x-ape": "ape",
    "audio/x-caf": "caf",
    "audio/x-dff": "dff",
    "audio/x-dsf": "dsf",
    "audio/x-gsm": "gsm",
    "audio/x-ms-wma": "wma",
    "audio/x-musepack": "mpc",
    "audio/x-nist": "sph",
    "audio/x-tak": "tak",
    "audio/x-tta": "tta",
    "audio/x-voc": "voc",
    "audio/x-w64": "w64",
    "audio/x-wavpack": "wv",
    "video/3gpp": "3gp",
    "video/3gpp2": "3g2",
    "video/DV": "dv",
    "video/matroska": "mkv",
    "video/mp2t": "m2t m2ts mts tod tp trp ts",
    "video/mp4": "f4v m4v mp4",
    "video/mpeg": "mod mpeg mpg vob",
    "video/ogg": "ogv",
    "video/quicktime": "mov",
    "video/webm": "webm",
    "video/x-flv": "flv",
    "video/x-ms-dvr": "dvr-ms",
    "video/x-ms-wmv": "wmv",
    "video/x-ms-wtv": "wtv",
    "video/x-msvideo": "avi",
}
_TYPES = {
    f".{extension}": media_type
    for media_type, extensions in _EXTENSIONS.items()
    for extension in extensions.split()
}


def media_type_of(name: str) -> str:
    return _TYPES.get(PurePath(name).suffix.lower(), "application/octet-stream")
