"""The Sounds page. `session.py` holds what it shows, and `worker.py` captions."""
