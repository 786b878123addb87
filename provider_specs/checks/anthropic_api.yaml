anthropic.version_header:
  description: A request that has `x-api-key`, and no `anthropic-version`
  evidence: Pasta-Devs/Marinara-Engine#120
  function: key_without_a_version
  message: "anthropic-version: header is required"
