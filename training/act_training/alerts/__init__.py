"""Train the alert head on the built-in tagger's embeddings. See docs/built-in-model.md."""
