"""Giving a performance its beats on opening, and keeping them in files."""
