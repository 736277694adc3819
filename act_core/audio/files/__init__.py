"""Audio files: finding them, decoding them, and coping with damaged ones."""
