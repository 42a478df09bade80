"""The rules played with real dice, as a check on the exact engine.

`literal` resolves one attack die by die, and `trials` resolves many at once in arrays. They read
the same compiled batches as the engine and share none of its probability or damage code.
"""
