// Between a rule as data and the form's controls. The mock judges the values, and not this file.

/** JSON in which a number that JavaScript would round, or write another way, stays as it is. */
export function parseExactly(text) {
  const isChanged = (value, context) =>
    typeof value === "number" && context && String(value) !== context.source;
  return JSON.parse(text, (_, value, context) =>
    isChanged(value, context) ? JSON.rawJSON(context.source) : value,
  );
}

const asJson = (value) => (value === undefined ? "" : JSON.stringify(value, null, 2));

function fromJson(label, text) {
  try {
    return parseExactly(text);
  } catch (error) {
    throw new Error(`${label} is not valid JSON: ${error.message}`);
  }
}

// A field has the `keys` of a rule that it stands for. `show` gives its controls' values by
// their names, and `read` gives those keys back.

const word = (key) => ({
  keys: [key],
  show: (rule) => ({ [key]: String(rule[key] ?? "") }),
  read: (values) => ({ [key]: values[key].trim() || undefined }),
});

const count = (key) => ({
  ...word(key),
  read: ({ [key]: text }) => ({
    [key]: /^\s*\d+\s*$/.test(text) ? Number(text) : text.trim() || undefined,
  }),
});

const condition = (key) => ({
  keys: key === "prompt" ? [key, "regex"] : [key],
  show(rule) {
    const value = key === "prompt" && "regex" in rule ? { regex: rule.regex } : (rule[key] ?? "");
    if (typeof value === "boolean") return { [key]: "", [`${key}_how`]: String(value) };
    return {
      [key]: value.regex ?? value,
      [`${key}_how`]: value.regex === undefined ? "" : "regex",
    };
  },
  read({ [key]: text, [`${key}_how`]: how }) {
    if (how === "true" || how === "false") return { [key]: how === "true" };
    if (!text) return {};
    return how && key === "prompt" ? { regex: text } : { [key]: how ? { regex: text } : text };
  },
});

const header = {
  keys: ["header"],
  show: (rule) => ({ header: rule.header ? JSON.stringify(rule.header) : "" }),
  read: ({ header: text }) => (text.trim() ? { header: fromJson("Headers", text) } : {}),
};

/** What each kind of reply starts out as. The two with a generator's name hold its options. */
export const EXAMPLES = {
  text: "",
  none: "",
  data: asJson({ age: 41 }),
  tool_call: asJson({ name: "lookup", arguments: { id: 7 } }),
  http_error: asJson({ status: 503, body: "Try again later" }),
  generator: asJson({ sequence: ["First", "Second"] }),
};

const reply = {
  keys: ["reply", "generator"],
  show({ reply: data, generator }) {
    if (typeof data === "string") return { reply_kind: "text", reply: data };
    if (data !== undefined) return { reply_kind: "data", reply: asJson(data) };
    if (generator === undefined) return { reply_kind: "none", reply: "" };
    const named = ["tool_call", "http_error"].find((name) => generator[name] !== undefined);
    return {
      reply_kind: named ?? "generator",
      reply: asJson(named ? generator[named] : generator),
    };
  },
  read({ reply_kind: kind, reply: text }) {
    if (kind === "none") return {};
    if (kind === "text") return text ? { reply: text } : {};
    const data = fromJson("The reply", text);
    if (kind === "data") return { reply: data };
    return { generator: kind === "generator" ? data : { [kind]: data } };
  },
};

/** As the header X-Vidai-Fault has it. */
export const faultText = (name, options) =>
  name && [name, options.trim()].filter(Boolean).join("; ");

const fault = {
  keys: ["fault"],
  show({ fault: value = "" }) {
    const [name, options] = typeof value === "string" ? [value, {}] : Object.entries(value)[0];
    const pairs = Object.entries(options).map(
      ([key, option]) => `${key}=${JSON.stringify(option)}`,
    );
    return { fault: name, fault_options: pairs.join("; ") };
  },
  read: (values) => ({ fault: faultText(values.fault, values.fault_options) || undefined }),
};

const FIELDS = [
  ...["prompt", "model", "system", "tool", "tool_result"].map(condition),
  ...["provider", "endpoint", "id"].map(word),
  ...["turn", "times"].map(count),
  header,
  reply,
  fault,
];

export const valuesOf = (rule) => Object.assign({}, ...FIELDS.map((field) => field.show(rule)));

/** A control may change a value by merely holding it, so an untouched field keeps the rule's own. */
export function edited(rule, before, values) {
  const result = { ...rule };
  for (const field of FIELDS) {
    if (Object.keys(field.show(rule)).every((name) => values[name] === before[name])) continue;
    for (const key of field.keys) delete result[key];
    Object.assign(result, field.read(values));
  }
  return result;
}
