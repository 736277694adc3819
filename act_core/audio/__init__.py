"""Sound in: decoding, mixing down, levelling and cutting into windows. Nothing here imports torch."""
