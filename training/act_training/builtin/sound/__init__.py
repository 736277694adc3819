"""The audio that the tagger is trained on."""
