"""Basis functions: one kind of term a file, and `basis.Basis`, which lists them."""
