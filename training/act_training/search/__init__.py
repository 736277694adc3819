"""Train the head that maps audio into the sentence encoder's space."""
