azure.api_version:
  description: A deployment's path with no `api-version`
  evidence: MicrosoftDocs/azure-docs#114602
  function: deployment_without_a_version
  status: 404
  code: "404"
  param: null
  error: {type: null}
  message: Resource not found
