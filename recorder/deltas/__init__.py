"""Reading deltas: bytes and transcripts in, turns of speech out."""
