"""The built-in model: a tagger trained on mixed scenes, and a decoder trained on text."""
