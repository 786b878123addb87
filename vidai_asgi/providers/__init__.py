"""Provider specs at work: reading requests, and turning replies into frames."""
