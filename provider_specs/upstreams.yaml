# Where each real provider is, and how its clients send a key. `url_variable` and `key_variables`
# are what its own SDK reads. Azure and Bedrock have no one address.
openai:
  url: https://api.openai.com
  url_variable: OPENAI_BASE_URL
  key_variables: [OPENAI_API_KEY]
anthropic:
  url: https://api.anthropic.com
  url_variable: ANTHROPIC_BASE_URL
  key_header: x-api-key
  key_variables: [ANTHROPIC_API_KEY]
gemini:
  url: https://generativelanguage.googleapis.com
  url_variable: GOOGLE_GEMINI_BASE_URL
  key_header: x-goog-api-key
  key_variables: [GOOGLE_API_KEY, GEMINI_API_KEY]
vertex:
  url: https://aiplatform.googleapis.com
  url_variable: GOOGLE_VERTEX_BASE_URL
  key_header: x-goog-api-key
  key_variables: [GOOGLE_API_KEY]
azure:
  url_variable: AZURE_OPENAI_ENDPOINT
  key_header: api-key
  key_variables: [AZURE_OPENAI_API_KEY, AZURE_API_KEY]
bedrock:
  url_variable: AWS_ENDPOINT_URL_BEDROCK_RUNTIME
  key_variables: [AWS_BEARER_TOKEN_BEDROCK]
groq:
  url: https://api.groq.com
  url_variable: GROQ_BASE_URL
  key_variables: [GROQ_API_KEY]
openrouter:
  url: https://openrouter.ai
  key_variables: [OPENROUTER_API_KEY]
mistral:
  url: https://api.mistral.ai
  key_variables: [MISTRAL_API_KEY]
cohere:
  url: https://api.cohere.com
  url_variable: CO_API_URL
  key_variables: [CO_API_KEY, COHERE_API_KEY]
ollama:
  url: http://127.0.0.1:11434
  url_variable: OLLAMA_HOST
