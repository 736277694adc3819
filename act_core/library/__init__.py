"""The library: captions, edits and their history in SQLite. Start reading at `library.py`."""
