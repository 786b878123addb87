"""Renders outcomes in a provider's words, through its spec's templates."""
