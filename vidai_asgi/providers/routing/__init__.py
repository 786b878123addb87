"""Finds the endpoint that serves a request."""
