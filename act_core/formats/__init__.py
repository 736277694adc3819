"""Formats that other tools read and write: subtitles, tables, archive records and UCS names."""
