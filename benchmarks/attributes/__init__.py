"""How often each attribute is stated, and how often rightly, on audio whose truth is known."""
