// Between a scope's settings and the brownout form's texts. The mock judges the values.
//
// The texts are grouped by setting: `{jitter: {value: "0.2"}, capacity: {queue: "5", ...}, ...}`.
// The chaos also has `faults`, a list of pairs: a name, and the text of its percentage.

const SINGLE_NUMBERS = ["jitter", "tokens_per_second", "prefill_tokens_per_second"];
export const SETTINGS = ["latency_ms", ...SINGLE_NUMBERS, "capacity", "chaos"];

/** What the mock takes for a part that is left out. */
export const DEFAULTS = {
  queue: 0,
  slowdown: 1,
  drop_pct: 0,
  malformed_pct: 0,
  disconnect_pct: 0,
  trickle_ms: 0,
};

/** A setting by its parts. One that is a single number has the one part `value`. */
export const partsOf = (setting) =>
  typeof setting === "number" ? { value: setting } : (setting ?? {});

/** A part is left empty if neither the scope nor the config has changed it from its default. */
export function textOf(part, own, configured) {
  const value = partsOf(own)[part];
  const usual = partsOf(configured)[part] ?? DEFAULTS[part];
  return value === undefined || (value === DEFAULTS[part] && value === usual) ? "" : String(value);
}

/** A scope's chaos replaces all of the config's, so a configured fault that it lacks is at 0. */
export function faultTexts(own, configured) {
  const names = Object.keys({ ...configured.faults, ...own?.faults });
  return names.map((name) => [name, own ? String(own.faults[name] ?? 0) : ""]);
}

/** The body of a PATCH. It names only what was edited, so that a colleague's change survives. */
export function changesIn(before, texts, configured) {
  const edited = SETTINGS.filter(
    (key) => JSON.stringify(texts[key]) !== JSON.stringify(before[key]),
  );
  return Object.fromEntries(edited.map((key) => [key, settingFrom(texts[key], configured[key])]));
}

/** The mock replaces a setting whole, so its empty parts are filled in from the config here. */
function settingFrom({ faults, ...texts }, configured) {
  const { value, ...parts } = numbersIn(Object.entries(texts));
  const hasParts = Object.keys(parts).length > 0;
  if (value !== undefined && hasParts) {
    throw new Error("Give a fixed latency, or p50 and p99, but not both.");
  }
  if (!hasParts && !faults?.some(([, text]) => text)) return value ?? null;
  const setting = { ...(typeof configured === "object" && configured), ...parts };
  return faults ? { ...setting, faults: chancesFrom(faults, configured.faults) } : setting;
}

function chancesFrom(faults, configured) {
  const names = faults.filter(([, text]) => text).map(([name]) => name);
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice) throw new Error(`The fault “${twice}” has two percentages. Empty one of them.`);
  const chances = Object.entries({ ...configured, ...numbersIn(faults) });
  return Object.fromEntries(chances.filter(([, percent]) => percent !== 0));
}

/** Empty texts are left out. One that is no number stays text, for the mock to refuse. */
function numbersIn(pairs) {
  const asNumber = (text) => (Number.isFinite(Number(text)) ? Number(text) : text);
  const filled = pairs.filter(([, text]) => text);
  return Object.fromEntries(filled.map(([name, text]) => [name, asNumber(text)]));
}
