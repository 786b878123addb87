"""Reduces a prompt to hashes of its prefixes, and says how much of it a provider has cached."""
