anthropic.version_header:
  description: A request that has `x-api-key`, and no `anthropic-version`
  evidence: Pasta-Devs/Marinara-Engine#120
  function: key_without_a_version
  message: "anthropic-version: header is required"

anthropic.unknown_file:
  description: A file that was not uploaded here, or has gone
  evidence: Anthropic's guide to files
  at:
    - messages[*].content[*].source.file_id
    - messages[*].content[*].file_id
    - messages[*].content[type=tool_result].content[*].source.file_id
  unless_ours: file
  status: 404
  message: "File not found: {value}"
