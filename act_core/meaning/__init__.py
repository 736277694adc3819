"""Compare words with sounds: a sentence encoder, the head that maps audio into its space, and CLAP."""
