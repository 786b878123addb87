"""Loads specs: their fields, their files, and what each inherits."""
