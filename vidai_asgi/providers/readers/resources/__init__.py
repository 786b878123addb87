"""Reads requests that make or change resources. Where providers differ, each has its own file."""
