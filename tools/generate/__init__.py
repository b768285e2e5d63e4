"""Generates everything that repeats the public headers and the phase schema."""
