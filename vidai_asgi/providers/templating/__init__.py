"""Finds, checks, compiles and renders templates."""
