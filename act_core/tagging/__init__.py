"""Taggers: from windows of sound to class scores over time. `tagger.py` has the protocol."""
