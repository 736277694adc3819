"""Models on disk: the folder format, the installed set, downloads and converters."""
