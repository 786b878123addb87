# Each check at the end is made in each of these three places.
at: ["tools[*].function[strict=true].parameters", "tools[strict=true].parameters"]
code: invalid_function_parameters
prefix: "Invalid schema for function '{name}':"
---
at: response_format.json_schema[strict=true].schema
param: response_format
prefix: "Invalid schema for response_format '{name}':"
---
at: text.format[strict=true].schema
code: invalid_json_schema
prefix: "Invalid schema for response_format '{name}':"
---
openai.strict_root:
  description: A strict schema whose root is not an object
  evidence: Error text quoted in public
  function: root_not_an_object
  message: "schema must be a JSON Schema of 'type: \"object\"', got 'type: \"{found}\"'."

openai.strict_keyword:
  - description: >-
      A strict schema with `oneOf`, `allOf`, `if`, `uniqueItems`, `contains`, `propertyNames`,
      `minProperties`, `maxProperties` or `unevaluated...`; with `description` or `default` beside a `$ref`; or with a `format` such as `uri`
    evidence: openai/openai-node#2602; error text quoted in public
    function: forbidden_keywords
    argument:
      - oneOf
      - allOf
      - if
      - uniqueItems
      - contains
      - propertyNames
      - minProperties
      - maxProperties
      - unevaluatedItems
      - unevaluatedProperties
    message: In context={context}, '{keyword}' is not permitted.
  - function: keywords_beside_a_reference
    argument: [description, default]
    message: context={context}, $ref cannot have keywords {keywords}.
  - function: other_formats
    argument: [date-time, time, date, duration, email, hostname, ipv4, ipv6, uuid]
    message: In context={context}, '{format}' is not a valid format.

openai.strict_open_object:
  description: "A strict schema with an object that lacks `additionalProperties: false`"
  evidence: mavam/pi-web-providers#14
  function: open_objects
  message: >-
    In context={context}, 'additionalProperties' is required to be supplied and to be false.

openai.strict_required:
  description: A strict schema whose `required` is not all of its properties
  evidence: kevinwatt/mysql-mcp#5
  function: optional_properties
  message: >-
    In context={context}, 'required' is required to be supplied and to be an array including every
    key in properties. Missing '{property}'.

openai.strict_extra_required:
  description: A strict schema that requires a map, or a property that it does not have
  evidence: Error text quoted in public
  function: extra_required_keys
  message: >-
    In context={context}, 'required' is required to be supplied and to be an array including every
    key in properties. Extra required key '{property}' supplied.

openai.strict_type:
  - description: A strict schema with a value of no type, or an array with no `items`
    evidence: pydantic/pydantic-ai#4474; error text quoted in public
    function: untyped_values
    message: In context={context}, schema must have a 'type' key.
  - function: arrays_without_items
    argument: [items]
    message: In context={context}, array schema missing items.
