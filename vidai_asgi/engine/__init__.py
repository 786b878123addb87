"""Rules, generators, records and state. Knows no HTTP server and no provider's JSON."""
