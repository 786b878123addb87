"""Passing requests on to real providers. Imported only if it is used."""
