"""Text without the pipeline: characters, tokens, hashes, and detectors of language and personal data."""
