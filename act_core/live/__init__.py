"""Listening as it happens: alerts first, then captions, then speech. `listener.py` joins them."""
