"""The networks: front end, tagger, bridge and decoder."""
