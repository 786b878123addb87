"""For each check: requests that it refuses, with words of the error; and some that all allow."""

from .requests import (
    EPHEMERAL,
    HI,
    TEXT,
    THINKING,
    VERTEX,
    Request,
    anthropic,
    azure,
    blocks,
    chat,
    chat_round,
    chat_tool,
    claude_round,
    claude_tool,
    closed,
    cohere,
    converse,
    converse_round,
    embeddings,
    gemini,
    gemini_round,
    gemini_tools,
    groq,
    image,
    invoke,
    mistral,
    responses,
    responses_tool,
    said,
    speech,
    strict,
    tool_config,
    transcription,
    vertex,
    vertex_claude,
)

OPEN = {"type": "object", "properties": {"a": TEXT}, "required": ["a"]}
MAP = {"type": "object", "additionalProperties": TEXT}
BARE_ARRAY = closed(a={"type": "array"})
JSON_MODE = {"type": "json_object"}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
REPLY = {"role": "assistant", "content": "Sure"}
NOTE = {"type": "text", "text": "A note"}
CACHED = NOTE | {"cache_control": EPHEMERAL}
AS_JSON = {"responseMimeType": "application/json"}
GEMINI_3 = "gemini-3-pro-preview"
THINKS = {"additionalModelRequestFields": {"thinking": THINKING}}
ASKED, CALL, RESULT = chat_round()


def thinking(**config):
    return {"thinkingConfig": config}


def document(name):
    return {"document": {"name": name, "format": "txt", "source": {"bytes": "YQ=="}}}


def invoked(model, **body):
    return Request(f"/model/{model}/invoke", body)


SEARCH = {"type": "file_search", "vector_store_ids": ["vs_1"]}
BY_ID = {"type": "document", "source": {"type": "file", "file_id": "file_1"}}
GOOGLE_FILE = "https://generativelanguage.googleapis.com/v1beta/files/abc"

AFTER_AN_UPLOAD = {
    "openai.batch_file",
    *(f"{p}.file_download" for p in ("openai", "anthropic", "gemini")),
}
"""tests/resources has these."""

REFUSED = {
    "openai.video_setting": [
        (Request("/v1/videos", {"prompt": "a", key: "7"}), "value: '7'")
        for key in ("size", "seconds")
    ],
    "openai.unknown_file": [
        (
            responses(input=[blocks("user", {"type": "input_file", "file_id": "file-1"})]),
            "[file-1]",
        ),
        (chat(messages=[blocks("user", {"type": "file", "file": {"file_id": "f"}})]), "not found"),
        (
            responses(tools=[{"type": "code_interpreter", "container": {"file_ids": ["file-2"]}}]),
            "[file-2]",
        ),
    ],
    "openai.unknown_vector_store": [(responses(tools=[SEARCH]), "['vs_1'] not found")],
    "openai.unknown_conversation": [
        (responses(conversation=named), "id 'conv_1' not found")
        for named in ("conv_1", {"id": "conv_1"})
    ],
    "openai.two_histories": [(responses(conversation="c", previous_response_id="r"), "Mutually")],
    "anthropic.unknown_file": [(anthropic(messages=[blocks("user", BY_ID)]), "not found: file_1")],
    "gemini.unknown_file": [
        (gemini(contents=[said("user", {"file_data": {"file_uri": GOOGLE_FILE}})]), "permission")
    ],
    "gemini.unknown_cache": [
        (one(cachedContent="cachedContents/a"), "not found") for one in (gemini, vertex)
    ],
    "gemini.beside_a_cache": [
        (gemini(cachedContent="c", tools=gemini_tools("f", OPEN)), "can not be used")
    ],
    "gemini.cache_size": [
        (
            Request("/v1beta/cachedContents", {"model": "m", **gemini().body}),
            "min_total_token_count=1024",
        )
    ],
    "openai.range": [
        (chat(temperature=2.5), "<= 2, but got 2.5"),
        (responses(top_p=2), "'top_p': decimal above maximum value. Expected a value <= 1"),
        (responses(temperature=-1), ">= 0, but got -1"),
        (azure(presence_penalty=-3), ">= -2"),
    ],
    "openai.metadata": [(responses(metadata=dict.fromkeys("abcdefghijklmnopq", "")), "17 prop")],
    "openai.name": [
        (chat(tools=[chat_tool(), chat_tool("a.b")]), "'tools[1].function.name': string does"),
        (responses(tools=[responses_tool("天気")]), "'tools[0].name'"),
        (chat(messages=chat_round(name="a b")), "messages[1].tool_calls[0].function.name"),
        (chat(tools=[chat_tool("a" * 129)]), "length 129"),
        (chat(tools=[chat_tool("")]), "empty string"),
    ],
    "openai.call_id": [(chat(messages=chat_round("c" * 65)), "maximum length 64")],
    "openai.arguments": [(chat(messages=chat_round(arguments={})), "but got an object")],
    "openai.format_name": [
        (responses(text={"format": {"type": "json_schema", "schema": OPEN}}), "text.format.name"),
    ],
    "openai.tool_choice_value": [(chat(tools=[chat_tool()], tool_choice="any"), "'any'")],
    "openai.parameters_root": [(responses(tools=[responses_tool("f", TEXT)]), "function 'f'")],
    "openai.strict_root": [(strict({"type": "array", "items": TEXT}), "got 'type: \"array\"'")],
    "openai.strict_keyword": [
        (strict(closed(a={"oneOf": [TEXT]})), "context=('properties', 'a'), 'oneOf' is not"),
        (strict(closed(a=TEXT | {"format": "uri"})), "'uri' is not a valid format"),
        (
            strict(closed(a={"$ref": "#/$defs/A", "default": ""}) | {"$defs": {"A": TEXT}}),
            "$ref cannot have keywords {'default'}",
        ),
    ],
    "openai.strict_open_object": [
        (strict(closed(a={"anyOf": [TEXT, OPEN]})), "('properties', 'a', 'anyOf', '1')"),
        (strict(closed(a={"$ref": "#/$defs/A"}) | {"$defs": {"A": OPEN}}), "context=()"),
        (chat(tools=[chat_tool("get", OPEN, strict=True)]), "function 'get'"),
        (responses(tools=[responses_tool("get", OPEN, strict=True)]), "function 'get'"),
        (
            responses(
                text={
                    "format": {"type": "json_schema", "name": "y", "strict": True, "schema": OPEN}
                }
            ),
            "response_format 'y'",
        ),
    ],
    "openai.strict_required": [(strict(closed(a=TEXT) | {"required": []}), "Missing 'a'")],
    "openai.strict_extra_required": [(strict(closed(a=MAP)), "Extra required key 'a'")],
    "openai.strict_type": [
        (strict(closed(a={"title": "A"})), "must have a 'type' key"),
        (strict(BARE_ARRAY), "missing items"),
    ],
    "openai.tool_form": [
        (chat(tools=[responses_tool()]), "'tools[0].function'"),
        (chat(tools=[claude_tool()]), "'tools[0].type'"),
        (chat(tools=[{"type": "web_search"}]), "'web_search'"),
        (responses(tools=[chat_tool()]), "'tools[0].name'"),
    ],
    "openai.unknown_parameter": [
        (chat(top_k=5), "Unrecognized request argument supplied: top_k"),
        (chat(model="gpt-5", thinking={}), "Unknown parameter: 'thinking'"),
        (responses(max_tokens=50), "Unknown parameter: 'max_tokens'"),
        (responses(response_format=JSON_MODE), "moved to 'text.format'"),
        (responses(stream_options={"include_usage": True}), "'stream_options.include_usage'"),
    ],
    "openai.too_many": [
        (chat(tools=[chat_tool(f"f{n}") for n in range(129)]), "length 129"),
        (chat(stop=list("vwxyz")), "maximum length 4"),
    ],
    "openai.without_tools": [
        (chat(tool_choice="none"), "'tool_choice' is only allowed"),
        (chat(parallel_tool_calls=False), "'parallel_tool_calls' is only allowed"),
        (responses(tool_choice="required"), "must be specified with 'tools'"),
    ],
    "openai.tool_choice_name": [
        (chat(tools=[chat_tool()], tool_choice=chat_tool("g")), "no function named 'g'"),
        (responses(tools=[responses_tool()], tool_choice=responses_tool("g")), "'g' not found"),
    ],
    "openai.tool_schema": [
        (chat(tools=[chat_tool("f", BARE_ARRAY)]), "missing items"),
        (chat(tools=[chat_tool("f", OPEN | {"anyOf": [OPEN]})]), "at the top level"),
    ],
    "openai.stream_options": [(chat(stream=False, stream_options={}), "only allowed when")],
    "openai.top_logprobs": [
        (chat(top_logprobs=3), "only allowed when"),
        (chat(logprobs=True, top_logprobs=21), "20"),
    ],
    "openai.format_type": [(chat(response_format={"type": "json"}), "Invalid value: 'json'")],
    "openai.json_word": [
        (chat(response_format=JSON_MODE), "the word 'json'"),
        (responses(instructions="In JSON", text={"format": JSON_MODE}), "the word 'json'"),
    ],
    "openai.max_tokens": [
        (chat(model=model, max_tokens=50), "Use 'max_completion_tokens'")
        for model in ("o1", "o3-mini", "gpt-5", "gpt-5-nano-2025-08-07", "gpt-5.2")
    ],
    "openai.both_token_limits": [(chat(max_tokens=5, max_completion_tokens=5), "same time")],
    "openai.token_limit": [
        (chat(max_tokens=20_000), "at most 16384"),
        (responses(max_output_tokens=15), ">= 16, but got 15"),
    ],
    "openai.reasoning_sampling": [
        (chat(model="gpt-5-mini", temperature=0), "does not support 0 with"),
        (chat(model="gpt-5.2", reasoning_effort="low", top_p=0.5), "'top_p' is not supported"),
        (chat(model="o4-mini", logprobs=True), "'logprobs' is not supported"),
        (chat(model="gpt-5", stop=["a"]), "'stop' is not supported"),
        (responses(model="o3", temperature=0.5), "'temperature' is not supported"),
        (responses(model="gpt-5.1", reasoning={"effort": "low"}, top_p=0.5), "'top_p'"),
    ],
    "openai.reasoning_effort": [
        (chat(reasoning_effort="low"), "supplied: reasoning_effort"),
        (responses(model="gpt-4.1", reasoning={"effort": "low"}), "'reasoning.effort' is not"),
        (responses(model="gpt-5", reasoning={"effort": "huge"}), "'huge'"),
    ],
    "openai.model_lacks": [(chat(web_search_options={}), "Web search options not supported")],
    "openai.content_type": [
        (chat(messages=[blocks("user", NOTE | {"type": "input_text"})]), "'input_text'"),
        (chat(messages=[blocks("user", {"type": "image_url", "image_url": "a"})]), "an object"),
        (responses(input=[blocks("user", NOTE)]), "Invalid value: 'text'"),
        (responses(input=[blocks("assistant", NOTE | {"type": "input_text"})]), "'output_text'"),
    ],
    "openai.null_content": [(chat(messages=[{"role": "user", "content": None}]), "got null")],
    "openai.empty_calls": [(chat(messages=[HI, REPLY | {"tool_calls": []}, HI]), "empty array")],
    "openai.tool_result": [
        (chat(messages=[HI, {"role": "tool", "content": "ok"}]), "must have a 'tool_call_id'"),
        (chat(messages=[ASKED, CALL, RESULT, RESULT]), "messages[2] and messages[3]"),
        (chat(messages=[ASKED, CALL, REPLY, RESULT]), "response messages: call_1"),
    ],
    "openai.empty_input": [(responses(input=[]), "must be provided")],
    "openai.unstored_reasoning": [
        (responses(store=False, input=[HI, REASONING, REPLY, HI]), "'rs_1' not found"),
    ],
    "openai.lone_reasoning": [
        (responses(input=[HI, REASONING, *after]), "without its required following item")
        for after in ([], [HI], [REPLY, HI])
    ],
    "openai.no_model": [(embeddings(model=...), "a model"), (speech(model=...), "a model")],
    "openai.embedding_input": [
        (embeddings(input=["a", ""]), "'input[1]': input cannot be an empty string"),
        (embeddings(input=[{"text": "a"}]), "string or token array"),
        (embeddings(input="a " * 8193), "8192 tokens"),
        (embeddings(input=[[1] * 8193]), "'input[0]': maximum"),
        (embeddings(input=["a " * 8000] * 38, dimensions=1), "300000 tokens"),
    ],
    "openai.dimensions": [
        (embeddings(model="text-embedding-ada-002", dimensions=256), "does not support"),
        (embeddings(dimensions=1537), "or equal to 1536"),
    ],
    "openai.encoding_format": [(embeddings(encoding_format="int8"), "= int8")],
    "openai.speech_input": [(speech(input=""), "empty"), (speech(input="a" * 4097), "4096")],
    "openai.voice": [
        (speech(voice=...), "Field required"),
        (speech(voice="marin"), "Input should be"),
        (speech(model="gpt-4o-mini-tts", voice="bob"), "'bob'"),
    ],
    "openai.speed": [(speech(speed=5), "<= 4.0"), (speech(speed=0.1), ">= 0.25")],
    "openai.audio_file": [
        (transcription(file=...), "Field required"),
        (transcription(file={"size": 30_000_000}), "Maximum content size"),
    ],
    "openai.transcript_format": [
        (transcription(model="gpt-4o-transcribe", response_format="srt"), "'srt' is not"),
    ],
    "openai.no_image": [(image()._replace(path="/v1/images/edits"), "'image'")],
    "openai.image_option": [
        (image(response_format="url"), "'response_format'"),
        (image(model="dall-e-3", n=2, size="8x8"), "n=1"),
    ],
    "openai.image_size": [
        (image(size="8x8"), "Supported sizes"),
        (image(model="gpt-image-2", size="7x16"), "divisible by 16"),
    ],
    "openai.image_prompt": [(image(prompt="a" * 32_001), "length 32001")],
    "azure.api_version": [(azure()._replace(path=azure().path.split("?")[0]), "not found")],
    "anthropic.version_header": [(anthropic()._replace(headers={"x-api-key": "k"}), "header")],
    "anthropic.tool_form": [
        (anthropic(tools=[chat_tool()]), "Input tag 'function'"),
        (anthropic(tools=[{"name": "f"}]), "tools.0.custom.input_schema: Field required"),
    ],
    "anthropic.tool_name": [
        (host(tools=[claude_tool("a.b")]), "tools.0.custom.name: String should match")
        for host in (anthropic, invoke, vertex_claude)
    ],
    "anthropic.duplicate_tools": [(anthropic(tools=[claude_tool()] * 2), "must be unique")],
    "anthropic.tool_schema": [
        (anthropic(tools=[claude_tool("f", TEXT)]), "should be 'object'"),
        (anthropic(tools=[claude_tool("f", OPEN | {"oneOf": [OPEN]})]), "at the top level"),
    ],
    "anthropic.open_schema": [
        (anthropic(tools=[claude_tool("f", OPEN, strict=True)]), "tools.0.custom: For 'object'"),
    ],
    "anthropic.tool_choice": [
        (anthropic(tools=[claude_tool()], tool_choice={"type": "tool", "name": "g"}), "'g' not"),
        (anthropic(tool_choice={"type": "any"}), "while providing tools"),
    ],
    "anthropic.empty_text": [
        (anthropic(messages=[blocks("user", NOTE, NOTE | {"text": ""})]), "must be non-empty"),
        (anthropic(messages=[HI | {"content": " \n"}]), "non-whitespace"),
        (anthropic(system=" "), "system: text content blocks must contain"),
    ],
    "anthropic.empty_message": [
        (anthropic(messages=[HI, REPLY, HI | {"content": ""}]), "messages.2: user messages"),
        (anthropic(messages=claude_round(is_error=True, content="")), "`is_error` is true"),
    ],
    "anthropic.system_message": [(anthropic(messages=[HI | {"role": "system"}, HI]), "top-level")],
    "anthropic.content_type": [
        (anthropic(messages=[blocks("user", {"type": "image_url"})]), "Input tag 'image_url'"),
        (
            anthropic(messages=[blocks("user", {"type": "image", "source": {"media_type": "a"}})]),
            "'image/png'",
        ),
    ],
    "anthropic.tool_use": [
        (anthropic(messages=claude_round("f:0")), "messages.1.content.0.tool_use.id"),
        (anthropic(messages=claude_round(arguments="{}")), "should be an object"),
    ],
    "anthropic.tool_result": [
        (anthropic(messages=claude_round(before=[NOTE])), "messages.1: `tool_use` ids"),
        (anthropic(messages=claude_round(after=claude_round()[2]["content"])), "single result"),
    ],
    "anthropic.cache_control": [
        (
            anthropic(system=[CACHED] * 4, tools=[claude_tool(cache_control=EPHEMERAL)]),
            "Found 5",
        ),
        (converse(system=[{"cachePoint": {"type": "default"}}] * 6), "Found 6"),
    ],
    "anthropic.counted_result": [
        (anthropic(messages=claude_round()[2:])._replace(path="/v1/messages/count_tokens"), "_1"),
    ],
    "anthropic.unknown_parameter": [(anthropic(stop=["a"]), "stop: Extra inputs")],
    "anthropic.range": [(anthropic(temperature=1.5), "temperature: range: 0..1")],
    "anthropic.max_tokens": [(invoke(max_tokens=64_001), "64001 > 64000")],
    "anthropic.thinking_type": [
        (anthropic(model="claude-opus-4-7", thinking=THINKING), "thinking.type.adaptive"),
        (anthropic(thinking={"type": "adaptive"}), "adaptive thinking is not supported"),
    ],
    "anthropic.thinking_budget": [
        (anthropic(thinking={"type": "enabled"}), "Field required"),
        (anthropic(thinking=THINKING | {"budget_tokens": 1023}), "or equal to 1024"),
        (vertex_claude(thinking=THINKING, max_tokens=1024), "must be greater than"),
        (converse(inferenceConfig={"maxTokens": 1000}, **THINKS), "following errors: `max_tokens`"),
    ],
    "anthropic.thinking_sampling": [
        (anthropic(thinking=THINKING, temperature=0), "only be set to 1"),
        (anthropic(thinking=THINKING, top_k=5), "`top_k` must be unset"),
        (converse(inferenceConfig={"temperature": 0}, **THINKS), "only be set to 1"),
    ],
    "anthropic.sampling": [
        (anthropic(temperature=0.5, top_p=0.9), "cannot both"),
        (anthropic(model="claude-sonnet-5", temperature=0), "`temperature` is deprecated"),
    ],
    "anthropic.forced_tool": [
        (
            anthropic(thinking=THINKING, tools=[claude_tool()], tool_choice={"type": "any"}),
            "forces",
        ),
        (converse(toolConfig=tool_config("f", toolChoice={"any": {}}), **THINKS), "forces"),
    ],
    "anthropic.dropped_thinking": [
        (anthropic(thinking=THINKING, messages=claude_round()), "but found `tool_use`"),
        (converse(messages=converse_round(), toolConfig=tool_config("f"), **THINKS), "messages.1"),
    ],
    "anthropic.prefill": [
        (anthropic(messages=[HI, REPLY | {"content": "Sure, "}]), "trailing whitespace"),
        (anthropic(model="claude-opus-4-6", messages=[HI, REPLY]), "does not support"),
    ],
    "anthropic.stop_sequence": [(anthropic(stop_sequences=["a", "\n"]), "non-whitespace")],
    "anthropic.effort": [
        (anthropic(model="claude-opus-4-6", output_config={"effort": "xhigh"}), "'xhigh'"),
    ],
    "anthropic.version": [
        (host(anthropic_version=...), "Field required") for host in (invoke, vertex_claude)
    ],
    "anthropic.model_in_body": [(vertex_claude(model="m"), "model: Extra inputs")],
    "bedrock.stream_in_body": [(invoke(stream=False), "stream: Extra inputs")],
    "bedrock.range": [(converse(inferenceConfig={"topP": 1.5}), "'1.5' at 'inferenceConfig.topP'")],
    "bedrock.name": [
        (converse(toolConfig=tool_config("f", "a.b")), "'toolConfig.tools.2.member.toolSpec.name'"),
        (converse(toolConfig=tool_config("a" * 65)), "less than or equal to 64"),
        (converse(messages=converse_round("a b"), toolConfig=tool_config("f")), "toolUseId"),
    ],
    "bedrock.empty_field": [
        (converse(system=[{"text": ""}]), "'system.1.member.text'"),
        (converse(toolConfig=tool_config()), "'toolConfig.tools'"),
    ],
    "bedrock.tool_config": [(converse(messages=converse_round()), "must be defined")],
    "bedrock.empty_text": [
        (converse(messages=[blocks("user", {"text": ""})]), "messages.0.content.0 is blank"),
        (converse(messages=[blocks("user")]), "messages.0 is empty"),
    ],
    "bedrock.first_message": [
        (converse("amazon.nova-pro-v1:0", messages=[blocks("assistant", {"text": "a"})]), "start"),
    ],
    "bedrock.not_an_object": [
        (converse(messages=converse_round(arguments="a"), toolConfig=tool_config("f")), "input is"),
        (converse(toolConfig=tool_config("f", schema=TEXT)), "the following: object"),
    ],
    "bedrock.duplicate": [
        (converse(toolConfig=tool_config("f", "f")), "f is already defined at toolConfig.tools.1"),
        (converse(messages=[blocks("user", document("a"), document("a"))]), "duplicate document"),
    ],
    "bedrock.document_name": [(converse(messages=[blocks("user", document("a.txt"))]), "only")],
    "bedrock.embedding_input": [
        (invoked("amazon.titan-embed-text-v2:0", inputText=""), "minLength"),
        (invoked("cohere.embed-english-v3", texts=["a"]), "[input_type] not found"),
    ],
    "bedrock.dimensions": [
        (invoked("amazon.titan-embed-text-v2:0", inputText="a", dimensions=300), "300 is not"),
    ],
    "gemini.unknown_parameter": [
        (gemini(temperature=0), 'Unknown name "temperature"'),
        (vertex(generation_config={"max_tokens": 9}), "\"max_tokens\" at 'generation_config'"),
    ],
    "gemini.tool_form": [(gemini(tools=[chat_tool()]), "\"function\" at 'tools[0]'")],
    "gemini.schema_keyword": [
        (gemini(tools=gemini_tools()), "'tools[0].function_declarations[0].parameters'"),
        (
            vertex(generationConfig={"responseSchema": closed(a=TEXT, b={"const": 1})}),
            "\"const\" at 'generation_config.response_schema.properties[1].value'",
        ),
        (gemini(generation_config={"response_schema": {"$ref": "a"}}), '"$ref"'),
        (vertex(tools=gemini_tools("f", closed(a={"type": ["string", "null"]}))), "cannot start"),
    ],
    "gemini.enum": [(vertex(tools=gemini_tools("f", closed(a={"enum": [1]}))), "enum[0]")],
    "gemini.function_response": [(gemini(contents=gemini_round("ok")), "protobuf.Struct")],
    "gemini.json_with_tools": [
        (host(tools=gemini_tools("f", OPEN), generationConfig=AS_JSON), "is unsupported")
        for host in (gemini, vertex)
    ],
    "gemini.duplicate_tools": [(gemini(tools=gemini_tools("f", OPEN) * 2), "found: f")],
    "gemini.tool_name": [(gemini(tools=gemini_tools("1st", OPEN)), "Invalid function name")],
    "gemini.system_role": [(gemini(contents=[said("system", {"text": "a"})]), "valid role")],
    "gemini.tool_schema": [
        (
            gemini(tools=gemini_tools("f", OPEN | {"properties": {"a": {"type": "ARRAY"}}})),
            "parameters.properties[a].items: missing field",
        ),
        (gemini(tools=gemini_tools("f", OPEN | {"required": ["b"]})), "required[0]: property"),
    ],
    "gemini.thought_signature": [
        (gemini(GEMINI_3, contents=gemini_round()), "`default_api:f` , position 2"),
        (vertex(GEMINI_3, contents=gemini_round()), "in the 2. content block"),
    ],
    "gemini.empty_parts": [(gemini(contents=[said("user")]), "must not be empty")],
    "gemini.range": [
        (gemini(generationConfig={"temperature": 2.5}), "[0.0, 2.0]"),
        (gemini(generationConfig={"candidateCount": 9}), "[1, 8]"),
        (gemini(generationConfig={"stopSequences": list("uvwxyz")}), "exceed 5"),
    ],
    "gemini.thinking": [
        (gemini(GEMINI_3, generationConfig=thinking(thinkingBudget=0, thinkingLevel="LOW")), "one"),
        (vertex(generationConfig=thinking(thinking_budget=0)), "thinking_budget to 0"),
    ],
    "gemini.batch_size": [
        (
            Request("/v1beta/models/e:batchEmbedContents", {"requests": [{"content": "a"}] * 101}),
            "at most 100",
        ),
        (
            Request(f"{VERTEX}/google/models/e:predict", {"instances": [{"content": "a"}] * 251}),
            "Actual: 251",
        ),
    ],
    "mistral.malformed": [(mistral(messages=...), "Field required")],
    "mistral.unknown_parameter": [(mistral(max_completion_tokens=9), "Extra inputs")],
    "mistral.tool_form": [(mistral(tools=[responses_tool()]), "Field required")],
    "mistral.range": [(mistral(temperature=1.6), "1.5")],
    "mistral.call_id": [(mistral(messages=chat_round()), "was call_1 but must be")],
    "mistral.last_role": [(mistral(messages=[HI, REPLY]), "Expected last role")],
    "mistral.empty_message": [(mistral(messages=[HI, REPLY | {"content": ""}, HI]), "not none")],
    "groq.choices": [(groq(n=2), "at most 1")],
    "groq.logprobs": [(groq(logprobs=True), "not supported")],
    "cohere.input_type": [(cohere(input_type=...), "valid input_type")],
    "cohere.batch_size": [(cohere(texts=["a"] * 97), "received 97")],
}

ALLOWED = {
    "a file at any other URI": gemini(
        contents=[said("user", {"fileData": {"fileUri": "gs://a/files/b"}})]
    ),
    "the bounds themselves": chat(temperature=2, top_p=0, stop=list("wxyz")),
    "one long stop sequence": chat(stop="the end"),
    "nulls": chat(tool_choice=None, stream_options=None, top_k=None, max_tokens=None),
    "a name of 128": chat(tools=[chat_tool("a" * 128)]),
    "an open schema that is not strict": chat(tools=[chat_tool("f", OPEN, strict=False)]),
    "properties named as keywords": strict(closed(oneOf=TEXT, format=TEXT, items=TEXT)),
    "a schema that refers to itself": strict(closed(a={"anyOf": [{"$ref": "#"}, TEXT]})),
    "a definition that is not used": strict(closed(a=TEXT) | {"$defs": {"A": OPEN}}),
    "bounds in a strict schema": strict(closed(a=TEXT | {"maxLength": 9, "default": ""})),
    "JSON in capitals": chat(messages=[HI | {"content": "As JSON"}], response_format=JSON_MODE),
    "ids that repeat in later turns": chat(messages=chat_round() * 2),
    "gpt-5's own temperature": chat(model="gpt-5", temperature=1, max_completion_tokens=50),
    "gpt-5 that does not reason": chat(model="gpt-5-chat-latest", temperature=0, max_tokens=9),
    "gpt-5.2 with no effort": chat(model="gpt-5.2", temperature=0),
    "an effort of none": responses(model="gpt-5.5", reasoning={"effort": "none"}, temperature=0),
    "a model that we do not know": chat(model="gpt-9", max_tokens=9, temperature=0),
    "another maker's model": chat(model="deepseek-chat", top_k=5, temperature=3),
    "a model on a hub": chat(model="acme/tuned", top_k=5),
    "an unknown provider": chat(top_k=5, temperature=3)._replace(path="/a/chat/completions"),
    "OpenRouter": chat(top_k=5)._replace(path="/api/v1/chat/completions"),
    "Groq's Responses": responses(max_output_tokens=5)._replace(path="/openai/v1/responses"),
    "encrypted reasoning": responses(
        store=False, input=[HI, REASONING | {"encrypted_content": "a"}, REPLY, HI]
    ),
    "reasoning with its item": responses(input=[HI, REASONING, REPLY | {"id": "msg_1"}, HI]),
    "long words": embeddings(input="internationalisation " * 3000),
    "white space beside text": anthropic(messages=[blocks("user", NOTE, NOTE | {"text": " "})]),
    "an empty message in a turn": anthropic(messages=[HI, HI | {"content": ""}]),
    "text after a result": anthropic(messages=claude_round(after=[NOTE])),
    "four cache_control": anthropic(system=[CACHED] * 4),
    "a prefill": anthropic(messages=[HI, REPLY]),
    "a history to compact": anthropic(
        model="claude-opus-4-8", messages=[HI, REPLY], compaction={"type": "summarize"}
    ),
    "a tuple that is not strict": chat(
        tools=[chat_tool("f", closed(a={"type": "array", "prefixItems": [TEXT]}))]
    ),
    "Azure on Groq's path": groq(model="gpt-4o", n=2),
    "Ollama's name for a Mistral model": mistral(model="mistral-small:24b", seed=1),
    "a local server's model": chat(model="local-model", top_k=5),
    "a tool of Anthropic's": anthropic(tools=[{"type": "bash_20250124", "name": "bash"}]),
    "no thinking in an earlier turn": anthropic(
        thinking=THINKING, messages=[*claude_round(), REPLY, HI]
    ),
    "interleaved thinking": anthropic(thinking=THINKING, max_tokens=500)._replace(
        headers={"anthropic-beta": "interleaved-thinking-2025-05-14"}
    ),
    "temperature with top_p on Claude 3": anthropic(
        model="claude-3-5-haiku-latest", temperature=0.5, top_p=0.9
    ),
    "a line break on Bedrock": converse(messages=[blocks("user", {"text": "\n"})]),
    "a colon in Bedrock's ids": converse(
        messages=converse_round("f:0"), toolConfig=tool_config("f")
    ),
    "no signature before Gemini 3": gemini(contents=gemini_round()),
    "a signature": gemini(GEMINI_3, contents=gemini_round(thought_signature="YQ==")),
    "no signature in an earlier turn": gemini(
        GEMINI_3, contents=[*gemini_round(), said("model", {"text": "a"}), *gemini_round()[:1]]
    ),
    "additionalProperties on Vertex": vertex(tools=gemini_tools()),
    "JSON Schema's own field": gemini(generationConfig={"responseJsonSchema": closed(a=TEXT)}),
    "tools with JSON on Gemini 3": gemini(
        GEMINI_3, tools=gemini_tools("f", OPEN), generationConfig=AS_JSON
    ),
    "Mistral's prefix": mistral(messages=[HI, REPLY | {"prefix": True}]),
    "Mistral's own ids": mistral(messages=chat_round("a1B2c3D4e")),
}
