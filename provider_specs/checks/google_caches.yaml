# `stored` is what we know of the cache that is to be made.
gemini.cache_size:
  description: Cached content of under 1,024 tokens
  evidence: Error text quoted in public
  at: stored.tokens
  below: 1024
  message: Cached content is too small. total_token_count={value}, min_total_token_count={limit}
