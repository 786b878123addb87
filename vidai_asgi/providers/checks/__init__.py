"""Finds what a real provider would refuse in a request. The checks themselves are data."""
