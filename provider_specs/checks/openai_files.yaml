openai.batch_file:
  description: A file for a batch whose name does not end in `.jsonl`
  evidence: The SDK's docs; error text quoted in public
  at: file.filename
  when: "[purpose=batch]"
  matches: (?i)(?<!\.jsonl)\Z
  param: null
  message: Invalid file format for Batch API. Must be .jsonl

# `stored` is what we know of the file that is asked for.
openai.file_download:
  description: Downloading a file whose purpose is `assistants` or `user_data`
  evidence: Error text quoted in public
  at: stored.purpose
  one_of: [assistants, user_data]
  param: null
  message: "Not allowed to download files of purpose: {value}"
