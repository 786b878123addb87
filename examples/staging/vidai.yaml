mode: realistic
allowed_hosts: [llm]  # the service's name in compose.yaml
record_limit: 1000
rules:
  - {id: greeting, regex: "(?i)^hello", reply: "Hello! This is the staging model."}
  - {id: outage, prompt: simulate an outage, fault: overloaded}
