// A call as a conversation, followed by its facts.

import { answeredBy } from "./calls.js";
import { $, count, disclosure, draw, duration, el, longText, number, timeOfDay } from "./dom.js";
import { linkTo, place } from "./place.js";
import { keepBodies } from "./scope.js";

const LATEST_TURNS = 8;
const TURNS_AT_ONCE = 200;
const LONGEST_REPLY = 50_000;
const ROLES = { tool: "tool result", body: "request body" };
const USAGE = {
  input: "in",
  output: "out",
  cached: "cached",
  cache_write: "written to the cache",
  reasoning: "reasoning",
  total: "in all",
};

export function drawConversation(call) {
  draw($("why"), whyItFailed(call));
  draw($("left-out"), [call.has_bodies, call.left_out], leftOut);
  draw($("request"), [call.index, call.asked], ([, asked]) => request(asked));
  const isOpen = call.status === "pending";
  draw($("reply"), [call.replied.choices, isOpen], ([choices]) => replies(choices, isOpen));
  draw(
    $("whole-reply"),
    [call.replied.whole, call.index],
    ([blocks]) =>
      blocks.length > 0 &&
      disclosure("The whole reply, as it was made", () => blocks.map((one) => block(one))),
  );
  draw($("facts"), facts(call), (all) =>
    all.map(([name, text, href]) => [
      el("dt", name),
      el("dd", href ? el("a", { href }, text) : text),
    ]),
  );
}

function whyItFailed(call) {
  const lines = [];
  if (call.status === "cancelled")
    lines.push("Cancelled: the client left, or the scope was reset.");
  else if (call.error_code) lines.push([call.error_code, call.error].filter(Boolean).join(": "));
  if (call.meant) lines.push(`Probably meant: ${call.meant}`);
  return lines.join("\n");
}

function leftOut([hasBodies, sentences]) {
  if (hasBodies) return sentences.map((sentence) => el("p", sentence));
  const onclick = async ({ target }) => {
    await keepBodies(true);
    target.replaceWith("Later calls will have theirs.");
  };
  const isOn = $("bodies").ariaChecked === "true";
  return el(
    "p",
    "Bodies were not being kept, so this call has no prompt or reply. ",
    !isOn && el("button.link", { onclick }, "Keep bodies from now on"),
  );
}

function request({ turns, tools, options }) {
  const opening = turns.findIndex((one) => one.role !== "system");
  const systems = turns.slice(0, Math.min(opening < 0 ? Infinity : opening, LATEST_TURNS));
  const toolNames = tools.map((tool) => tool.title || tool.kind).join(", ");
  return [
    systems.map((one) => turn(one)),
    lastTurns(turns.slice(systems.length), LATEST_TURNS),
    tools.length > 0 &&
      disclosure([el("b", "Tools and other material "), el("span.note", toolNames)], () =>
        tools.map((tool) => block(tool)),
      ),
    options.length > 0 &&
      el(
        "p.options",
        options.map(([name, text]) => el("code", `${name}: ${text}`)),
      ),
  ];
}

/** An agent's history may have thousands of messages, so the earlier ones are drawn on demand. */
function lastTurns(turns, most) {
  const earlier = turns.slice(0, -most);
  return [
    earlier.length > 0 &&
      disclosure(count(earlier.length, "earlier message"), () => lastTurns(earlier, TURNS_AT_ONCE)),
    turns.slice(-most).map((one) => turn(one)),
  ];
}

function replies(choices, isOpen) {
  return choices.map((choice, at) => {
    const role = choices.length > 1 ? `choice ${at + 1}` : choice.role;
    const nothing = { kind: "text", text: isOpen ? "…" : "(Nothing that a client can read.)" };
    const blocks = choice.blocks.length ? choice.blocks : [nothing];
    return turn({ role, blocks, note: isOpen ? "so far" : choice.note }, LONGEST_REPLY, "reply");
  });
}

function turn({ role, blocks, note }, longest, look = role) {
  return el(
    `section.turn.${look}`,
    el("h3", ROLES[role] ?? role, note && el("small", note)),
    blocks.map((one) => block(one, longest)),
  );
}

function block({ kind, title, text, code, fields = [] }, longest) {
  const isPlain = kind === "text" || kind === "data";
  const words = text && longText("p", text, longest);
  if (words) words.dir = "auto";
  return el(
    isPlain ? "div.block" : "div.block.part",
    !isPlain && el("h4", el("span.badge", kind), title && el("code", title)),
    words,
    code && longText("pre", code, longest),
    fields.length > 0 &&
      el(
        "dl.fields",
        fields.map(([name, value]) => [el("dt", name), longText("dd", value, longest)]),
      ),
  );
}

function facts(call) {
  const counts = Object.entries(USAGE).filter(([key]) => call.usage?.[key]);
  const rule = call.rule_id && linkTo({ ...place, tab: "rules", rule: call.rule_id, adding: "" });
  const isTheRules = answeredBy(call).startsWith("rule ");
  const day = new Date(call.started_at).toLocaleDateString("en-GB", { dateStyle: "medium" });
  const took = call.duration_ms == null ? "Still open" : duration(call.duration_ms);
  return [
    ["Tokens", counts.map(([key, words]) => `${number(call.usage[key])} ${words}`).join(", ")],
    ...call.warnings.map((warning) => ["Warning", warning]),
    ["Answered by", answeredBy(call), isTheRules && rule],
    ["Also hit", !isTheRules && call.rule_id && `rule ${call.rule_id}`, rule],
    ["Fault", call.faults.join(", ")],
    ["Retry", call.retry_count && `Number ${call.retry_count}, says the SDK`],
    ["Began", `${timeOfDay(call.started_at)} on ${day}`],
    ["Took", call.ttft_ms == null ? took : `${took}; first byte after ${duration(call.ttft_ms)}`],
    ["Id", call.id],
  ].filter(([, text]) => text);
}
