// Between a rule and the form's controls. The mock judges the values, and not this file.
//
// A rule's values are kept as JSON text, since parsing would round numbers and reorder keys.
// A field has the `keys` of a rule that it stands for. `show` gives its controls' values by
// their names, and `read` gives the JSON of those keys back.

const json = JSON.stringify;
const valueIn = (texts, key) => (key in texts ? JSON.parse(texts[key]) : undefined);

function checked(key, text) {
  try {
    JSON.parse(text);
    return text;
  } catch (error) {
    throw new Error(`\`${key}\`: this is not valid JSON. ${error.message}`);
  }
}

const word = (key) => ({
  keys: [key],
  show: ({ texts }) => ({ [key]: String(valueIn(texts, key) ?? "") }),
  read: ({ [key]: text }) => (text.trim() ? { [key]: json(text.trim()) } : {}),
});

const count = (key) => ({
  ...word(key),
  read: (values) =>
    /^\d+$/.test(values[key].trim())
      ? { [key]: json(Number(values[key])) }
      : word(key).read(values),
});

const condition = (key) => ({
  keys: key === "prompt" ? [key, "regex"] : [key],
  show({ texts }) {
    const isTheRegex = key === "prompt" && "regex" in texts;
    const value = isTheRegex ? { regex: valueIn(texts, "regex") } : (valueIn(texts, key) ?? "");
    if (typeof value === "boolean") return { [key]: "", [`${key}_how`]: String(value) };
    return {
      [key]: value.regex ?? value,
      [`${key}_how`]: typeof value === "object" ? "regex" : "",
    };
  },
  read({ [key]: text, [`${key}_how`]: how }) {
    if (how === "true" || how === "false") return { [key]: how };
    if (!text) return {};
    if (how) return key === "prompt" ? { regex: json(text) } : { [key]: json({ regex: text }) };
    return { [key]: json(key === "model" || key === "tool" ? text.trim() : text) };
  },
});

const header = {
  keys: ["header"],
  show: ({ texts }) => ({ header: texts.header ?? "" }),
  read: ({ header: text }) => (text.trim() ? { header: checked("header", text) } : {}),
};

/** What each kind of reply starts out as. The two with a generator's name hold its options. */
export const EXAMPLES = {
  text: "",
  none: "",
  data: json({ age: 41 }, null, 2),
  tool_call: json({ name: "lookup", arguments: { id: 7 } }, null, 2),
  http_error: json({ status: 503, body: "Try again later" }, null, 2),
  generator: json({ sequence: ["First", "Second"] }, null, 2),
};

const reply = {
  keys: ["reply", "generator"],
  show({ texts, options }) {
    const named = ["tool_call", "http_error"].find((name) => name in options);
    if (named) return { reply_kind: named, reply: options[named] };
    if (texts.generator) return { reply_kind: "generator", reply: texts.generator };
    if (texts.reply?.startsWith('"')) return { reply_kind: "text", reply: valueIn(texts, "reply") };
    if (texts.reply) return { reply_kind: "data", reply: texts.reply };
    return { reply_kind: texts.id ? "none" : "text", reply: "" };
  },
  read({ reply_kind: kind, reply: text }) {
    if (kind === "none") return {};
    if (kind === "text") return text ? { reply: json(text) } : {};
    const data = checked("reply", text);
    if (kind === "data") return { reply: data };
    return { generator: kind === "generator" ? data : `{${json(kind)}: ${data}}` };
  },
};

/** As the header X-Vidai-Fault has it. */
export const faultText = (name, options) => name && `${name}; ${options.trim()}`;

const fault = {
  keys: ["fault"],
  show({ texts }) {
    const value = valueIn(texts, "fault") ?? "";
    const [name, options] = typeof value === "string" ? [value, {}] : Object.entries(value)[0];
    const pairs = Object.entries(options).map(([key, option]) => `${key}=${json(option)}`);
    return { fault: name, fault_options: pairs.join("; ") };
  },
  read: (values) =>
    values.fault ? { fault: json(faultText(values.fault, values.fault_options)) } : {},
};

const FIELDS = [
  ...["prompt", "model", "system", "tool", "tool_result"].map(condition),
  ...["provider", "endpoint", "id"].map(word),
  ...["turn", "times"].map(count),
  ...[header, reply, fault],
];

export const valuesOf = (rule) => Object.assign({}, ...FIELDS.map((field) => field.show(rule)));

/** A control may change a value by holding it, so an untouched field keeps the rule's own. */
export function editedJson(rule, before, values) {
  const texts = { ...rule.texts };
  for (const field of FIELDS) {
    if (Object.keys(field.show(rule)).every((name) => values[name] === before[name])) continue;
    for (const key of field.keys) delete texts[key];
    Object.assign(texts, field.read(values));
  }
  const members = Object.entries(texts).map(([key, text]) => `${json(key)}: ${text}`);
  return `{${members.join(", ")}}`;
}
