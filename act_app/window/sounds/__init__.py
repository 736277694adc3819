"""The Sounds page. `controller.py` holds what it shows, and `worker.py` captions."""
