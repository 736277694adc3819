"""New sounds from a few examples: head rows on a tagger's embedding, for fine-tuning and for alerts."""
