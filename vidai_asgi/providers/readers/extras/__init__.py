"""Reads what a request asks for beyond text and calls: a provider's own tools, citations, audio.

They refuse nothing. What a provider would refuse is for its checks.
"""
