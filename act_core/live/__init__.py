"""Live listening. One loop, in `listener.py`, scores alerts first, then captions, then speech."""
