"""The text that replies are made of."""
