"""Examples: finding them, checking them, and caching their features. Nothing here imports torch."""
