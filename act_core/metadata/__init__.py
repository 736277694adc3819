"""The text inside audio files. Only `rewrite.py` ever changes one."""
