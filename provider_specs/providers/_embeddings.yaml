name: _embeddings
api: embeddings
action: render
endpoint: embedding
# Each model's usual size. The longest pattern that fits wins, and without one it is 1536.
dimensions:
  3-large: 3072
  gemini-embedding: 3072
  text-embedding-00[45]|^embedding-001|text-multilingual-embedding: 768
  mistral-embed: 1024
  embed-(english|multilingual)-v3: 1024
  embed-(english|multilingual)-light: 384
  titan-embed-(text-v2|image): 1024
  nova.*embed: 3072
  nomic-embed|embeddinggemma: 768
  mxbai-embed|bge-(m3|large): 1024
  all-minilm: 384
