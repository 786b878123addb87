"""The providers' WebSocket protocols. It knows no ASGI, and is imported with the first socket.

A session keeps what its protocol has to remember, and makes each turn one call of the pipeline.
"""
