"""Sound in real time: microphones, the computer's own output, pipes and playback."""
