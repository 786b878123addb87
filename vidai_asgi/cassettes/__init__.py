"""Recorded exchanges: their files, and how a request finds its own. Imported only if it is used."""
