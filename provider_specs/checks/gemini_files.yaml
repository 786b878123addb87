# `stored` is what we know of the file that is asked for.
gemini.file_download:
  description: Downloading a file that was uploaded
  evidence: The SDK's source; error text quoted in public
  at: stored[generated=false].id
  message: Only GENERATED files can be downloaded
