"""Batches. No task runs one: whoever polls it runs the lines that are due, and any replica can."""
