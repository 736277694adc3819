"""The dialogs and commands that act on many sounds of the library."""
