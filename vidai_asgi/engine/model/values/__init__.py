"""Values that a JSON Schema accepts, and that suit the conversation."""
