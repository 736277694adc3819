"""The alert head: trained on what the built-in tagger makes of a glance. See docs/built-in-model.md."""
