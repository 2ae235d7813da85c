"""Splits, the two protocols, and statistics over their measurements."""
