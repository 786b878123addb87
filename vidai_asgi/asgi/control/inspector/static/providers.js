// How to ask each provider for a stream, and how to read it, as that provider's own client would.

const messages = (prompt) => [{ role: "user", content: prompt }];
const called = (name) => (name ? `\n→ ${name} ` : "");

/** Each `read` gives an event's `text` and `thought`, and any `finish` reason or `error`. */
const chat = (model, path) => ({
  model,
  path: () => path,
  body: (name, prompt) => ({ model: name, stream: true, messages: messages(prompt) }),
  events: sse,
  read({ choices, error, object, message }) {
    const { delta = {}, finish_reason } = choices?.[0] ?? {};
    const calls = (delta.tool_calls ?? []).map(
      ({ function: call }) => called(call?.name) + (call?.arguments ?? ""),
    );
    const content = Array.isArray(delta.content)
      ? delta.content.map((part) => part.text ?? "").join("")
      : delta.content;
    const text = (content ?? "") + (delta.refusal ?? "") + calls.join("");
    return {
      text,
      thought: delta.reasoning,
      finish: finish_reason,
      isRefusal: !!delta.refusal,
      error: object === "error" ? message : error,
    };
  },
});

export const PROVIDERS = {
  "OpenAI chat": chat("gpt-4o", "v1/chat/completions"),
  "OpenAI Responses": {
    model: "gpt-5",
    path: () => "v1/responses",
    body: (model, input) => ({ model, input, stream: true }),
    events: sse,
    read(event) {
      const { type = "", delta, item, response } = event;
      const isThought = type.includes("reasoning");
      const hasEnded = type === "response.completed" || type === "response.incomplete";
      return {
        text: isThought ? "" : (delta ?? called(type.endsWith("item.added") && item.name)),
        thought: isThought && delta,
        finish: hasEnded && (response.incomplete_details?.reason ?? response.status),
        isRefusal: type.includes("refusal"),
        error: type === "error" ? event : response?.error,
      };
    },
  },
  Anthropic: {
    model: "claude-sonnet-4-5",
    path: () => "v1/messages",
    headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    body: (model, prompt) => ({
      model,
      max_tokens: 8192,
      stream: true,
      messages: messages(prompt),
    }),
    events: sse,
    read: ({ delta = {}, content_block, error }) => ({
      text: delta.text ?? delta.partial_json ?? called(content_block?.name),
      thought: delta.thinking,
      finish: delta.stop_reason,
      error,
    }),
  },
  Gemini: {
    model: "gemini-2.5-flash",
    path: (model) => `v1beta/models/${encodeURIComponent(model)}:streamGenerateContent?alt=sse`,
    headers: (key) => ({ "x-goog-api-key": key }),
    body: (_, text) => ({ contents: [{ role: "user", parts: [{ text }] }] }),
    events: sse,
    read({ candidates, promptFeedback, error }) {
      const parts = candidates?.[0].content?.parts ?? [];
      const words = ({ text, functionCall: call }) =>
        text ?? (call ? called(call.name) + JSON.stringify(call.args) : "");
      const thoughts = parts.filter((part) => part.thought);
      const said = parts.filter((part) => !part.thought);
      return {
        text: said.map(words).join(""),
        thought: thoughts.map(words).join(""),
        finish: candidates?.[0].finishReason ?? promptFeedback?.blockReason,
        error,
      };
    },
  },
  Bedrock: {
    model: "amazon.nova-pro-v1:0",
    path: (model) => `model/${encodeURIComponent(model)}/converse-stream`,
    body: (_, text) => ({ messages: messages([{ text }]) }),
    events: awsEvents,
    read: ({ delta = {}, start, stopReason, message }) => ({
      text: delta.text ?? delta.toolUse?.input ?? called(start?.toolUse?.name),
      thought: delta.reasoningContent?.text,
      finish: stopReason,
      error: message,
    }),
  },
  Azure: {
    ...chat("gpt-4o"),
    path: (model) =>
      `openai/deployments/${encodeURIComponent(model)}/chat/completions?api-version=2024-10-21`,
    headers: (key) => ({ "api-key": key }),
  },
  Mistral: chat("mistral-large-latest", "mistral/v1/chat/completions"),
  Groq: chat("llama-3.3-70b-versatile", "groq/v1/chat/completions"),
  OpenRouter: chat("openai/gpt-4o", "api/v1/chat/completions"),
  Ollama: {
    ...chat("llama3.2", "api/chat"),
    events: lines,
    read({ message = {}, done_reason, error }) {
      const calls = (message.tool_calls ?? []).map(
        ({ function: call }) => called(call.name) + JSON.stringify(call.arguments),
      );
      return {
        text: (message.content ?? "") + calls.join(""),
        thought: message.thinking,
        finish: done_reason,
        error,
      };
    },
  },
};

// Each framing turns a response's body into the text of its events.

async function* pieces(stream) {
  const reader = stream.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
}

async function* lines(body) {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const piece of pieces(body)) {
    const whole = (rest + decoder.decode(piece, { stream: true })).split("\n");
    rest = whole.pop();
    yield* whole.map((line) => line.trim()).filter(Boolean);
  }
  if (rest.trim()) yield rest;
}

/** Gemini's error in mid-stream is bare JSON, on several lines. */
async function* sse(body) {
  let bare = "";
  for await (const line of lines(body)) {
    if (line.startsWith("data:")) yield line.slice("data:".length).trim();
    else if (!/^(event|id|retry)?:/.test(line)) bare += line;
  }
  if (bare) yield bare;
}

/** A message has its length, that of its headers, a checksum, the headers, JSON and a checksum. */
async function* awsEvents(body) {
  let held = new Uint8Array();
  const numberAt = (offset) => new DataView(held.buffer, held.byteOffset).getUint32(offset);
  for await (const piece of pieces(body)) {
    held = new Uint8Array([...held, ...piece]);
    while (held.length >= 16 && held.length >= numberAt(0)) {
      const length = Math.max(numberAt(0), 16);
      yield new TextDecoder().decode(held.subarray(12 + numberAt(4), length - 4));
      held = held.subarray(length);
    }
  }
}
