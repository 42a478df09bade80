"""Warhammer Underworlds attacks."""
