# `stored` is what we know of the file that is asked for.
anthropic.file_download:
  description: Downloading a file that was uploaded
  evidence: The SDK's types; a recording
  at: stored[generated=false].id
  error: {details: {error_code: file_not_downloadable}}
  message: "File '{value}' is not downloadable"
