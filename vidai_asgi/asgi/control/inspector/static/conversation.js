// A call as a conversation, followed by its facts.

import { $, badge, disclosure, draw, el, longText } from "./dom.js";
import { answeredBy, count, day, duration, number, timeOfDay } from "./format.js";
import { linkTo, place } from "./place.js";
import { keepBodies } from "./scope.js";

const LATEST_TURNS = 8;
const TURNS_AT_ONCE = 200;
const LONGEST_REPLY = 50_000;
const ROLES = { tool: "tool result", body: "request body" };

export function drawConversation(call) {
  const { asked, replied, index } = call;
  draw($("why"), whyItFailed(call));
  draw($("left-out"), [call.has_bodies, call.left_out, index], leftOut);
  draw($("request"), [asked, index], () => request(asked));
  draw($("reply"), [replied.choices, call.status === "pending"], replies);
  draw($("whole-reply"), [replied.whole, index], () => wholeReply(replied.whole));
  draw($("facts"), facts(call), (all) => all.map(fact));
}

function whyItFailed({ status, error_code, error, meant }) {
  if (status === "cancelled") return "Cancelled: the client left, or the scope was reset.";
  const cause = [error_code, error].filter(Boolean).join(": ");
  return meant ? `${cause}\nProbably meant: ${meant}` : cause;
}

function leftOut([hasBodies, sentences]) {
  if (hasBodies) return sentences.map((sentence) => el("p", sentence));
  const offer = el("button.link", "Keep bodies from now on");
  offer.onclick = async () => {
    await keepBodies(true);
    offer.replaceWith("Later calls will have theirs.");
  };
  const isOff = $("bodies").ariaChecked !== "true";
  return el("p", "Bodies were not being kept, so it has no prompt or reply. ", isOff && offer);
}

function request({ turns, tools, options }) {
  const opening = turns[0]?.role === "system" ? turns.slice(0, 1) : [];
  const names = tools.map((tool) => tool.title || tool.kind).join(", ");
  const heading = [el("b", "Offered "), el("span.note", names)];
  const settings = options.map(([name, text]) => el("code", `${name}: ${text}`));
  return [
    opening.map((one) => turn(one)),
    lastTurns(turns.slice(opening.length), LATEST_TURNS),
    tools.length > 0 && disclosure(heading, () => blocks(tools)),
    options.length > 0 && el("p.options", settings),
  ];
}

/** An agent's history may have thousands of messages, so the earlier ones are drawn on demand. */
function lastTurns(turns, most) {
  const earlier = turns.slice(0, -most);
  const heading = count(earlier.length, "earlier message");
  return [
    earlier.length > 0 && disclosure(heading, () => lastTurns(earlier, TURNS_AT_ONCE)),
    turns.slice(-most).map((one) => turn(one)),
  ];
}

function replies([choices, isOpen]) {
  const nothing = { kind: "text", text: isOpen ? "…" : "(Nothing that a client can read.)" };
  return choices.map((choice, at) => {
    const role = choices.length > 1 ? `choice ${at + 1}` : choice.role;
    const said = choice.blocks.length ? choice.blocks : [nothing];
    return turn({ role, blocks: said, note: choice.note }, "reply", LONGEST_REPLY);
  });
}

function wholeReply(all) {
  return all.length > 0 && disclosure("The whole reply, as it was made", () => blocks(all));
}

function turn(message, look = message.role, longest = undefined) {
  const note = message.note && el("small", message.note);
  const heading = el("h3", ROLES[message.role] ?? message.role, note);
  return el(`section.turn.${look}`, heading, blocks(message.blocks, longest));
}

const blocks = (all, longest) => all.map((one) => block(one, longest));

function block({ kind, title, text, code, fields = [] }, longest) {
  const isPlain = kind === "text" || kind === "data";
  const pairs = fields.map(([name, value]) => [el("dt", name), longText("dd", value, longest)]);
  return el(
    isPlain ? "div.block" : "div.block.part",
    !isPlain && el("h4", badge(kind), title && el("code", title)),
    text && Object.assign(longText("p", text, longest), { dir: "auto" }),
    code && longText("pre", code, longest),
    fields.length > 0 && el("dl.fields", pairs),
  );
}

/** Each is a name, a text and perhaps a link. */
function facts(call) {
  const rule = call.rule_id && linkTo({ ...place, tab: "rules", rule: call.rule_id, adding: "" });
  const isTheRules = answeredBy(call).startsWith("rule ");
  const took = call.duration_ms == null ? "Still open" : duration(call.duration_ms);
  return [
    ["Tokens", call.usage && tokens(call.usage)],
    ...call.warnings.map((warning) => ["Warning", warning]),
    ["Answered by", answeredBy(call), isTheRules && rule],
    ["Also hit", !isTheRules && call.rule_id && `rule ${call.rule_id}`, rule],
    ["Fault", call.faults.join(", ")],
    ["Retry", call.retry_count && `Number ${call.retry_count}, says the SDK`],
    ["Began", `${timeOfDay(call.started_at)} on ${day(call.started_at)}`],
    ["In the queue", call.queued_ms && duration(call.queued_ms)],
    ["Took", call.ttft_ms == null ? took : `${took}; first byte after ${duration(call.ttft_ms)}`],
    ["Id", call.id],
  ].filter(([, text]) => text);
}

/** Such as "69 in (20 cached), 28 out (14 reasoning), 97 in all". A count of 0 is left out. */
function tokens({ input, output, total, cached, cache_write, reasoning }) {
  const list = (...texts) => texts.filter(Boolean).join(", ");
  const say = (value, words, share) =>
    value && `${number(value)} ${words}${share ? ` (${share})` : ""}`;
  return list(
    say(input, "in", list(say(cached, "cached"), say(cache_write, "written to the cache"))),
    say(output, "out", say(reasoning, "reasoning")),
    say(total, "in all"),
  );
}

function fact([name, text, href]) {
  return [el("dt", name), el("dd", href ? el("a", { href }, text) : text)];
}
