# Mistral checks a body's shape with Pydantic, and sends on what that says.
status: 422
param: null
---
mistral.malformed:
  description: A field that is missing or of the wrong type, which otherwise gets a 400
  evidence: The SDK's `HTTPValidationError`
  function: unreadable_field
  error: {problem: "{kind}"}
  message: "{problem}"
