name: openai_moderations
provider: openai
description: Moderations
extends: _openai
paths: [/v1/moderations]
endpoint: moderation
required: [input]
ids: {id: "modr-{digits:4}"}
variables:
  categories: [
    harassment, harassment/threatening, hate, hate/threatening, illicit, illicit/violent,
    self-harm, self-harm/instructions, self-harm/intent, sexual, sexual/minors,
    violence, violence/graphic,
  ]
response_template: openai/moderations.json.j2
