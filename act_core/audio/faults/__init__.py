"""Technical notes: faults of a recording, found at its own rate and channels while it is decoded."""
