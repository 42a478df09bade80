"""The exact engine. It sees only compiled batches: see docs/method.md."""
