"""Formatters, linters and the type checker."""
