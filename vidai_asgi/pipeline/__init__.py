"""The steps of a call, for every provider and every transport. Nothing here knows ASGI.

    decide ─▶ Outcome ─▶ render ─▶ frame and pace ─▶ write ─▶ finish

`serving.serve` runs them in that order. Each takes values, and returns a new frozen one.
"""
