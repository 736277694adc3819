"""The built-in model: a tagger taught by composed scenes, and a decoder taught by text."""
