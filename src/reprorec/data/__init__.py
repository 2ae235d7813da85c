"""Ratings, and the ways to get them: files, downloads and a generator."""
