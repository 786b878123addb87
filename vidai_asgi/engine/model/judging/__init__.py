"""Choices made from shared words, in place of inference."""
