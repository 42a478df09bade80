"""Sweeps: every weapon profile against every unit, in chunks that the store keeps."""
