"""Obtains, validates and stages the CPython that runs plugins."""
