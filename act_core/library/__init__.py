"""The library: captions, edits and their history in SQLite. `library.py` is its front door."""
