// Numbers, times and a call's facts, in words.

const NUMBER = new Intl.NumberFormat("en");
const TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

export const number = NUMBER.format;
export const timeOfDay = TIME.format;
export const day = DAY.format;
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function duration(ms) {
  if (ms == null) return "";
  if (ms >= 1000) return `${number(Number((ms / 1000).toFixed(2)))} s`;
  return `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms`;
}

export const routeOf = (call) => (call.path ? `${call.method ?? ""} ${call.path}` : "generate()");

export function answeredBy(call) {
  if (call.upstream) return `upstream ${call.upstream}`;
  if (call.cassette) return `cassette ${call.cassette}`;
  if (call.fallback) return "fallback";
  return call.rule_id ? `rule ${call.rule_id}` : "";
}

/** The text of a call's badge, and its tone. */
export function outcome({ status, http_status }) {
  const tone = { completed: "good", error: "bad", cancelled: "warn", pending: "" }[status];
  const word = { completed: "ok", pending: "open" }[status] ?? status;
  const brokeOff = status === "error" && http_status === 200;
  return [[http_status, brokeOff && "then", word].filter(Boolean).join(" "), tone];
}
