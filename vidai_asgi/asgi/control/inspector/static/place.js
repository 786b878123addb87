// Where the reader is: the scope, the filters and what is open. It lives in the URL, so a reload
// keeps it, and a link shares it.

export const FILTERS = ["search", "provider", "model", "status", "fault", "warnings"];
const KEYS = ["scope", "tab", "call", "since", "view", "rule", "adding", ...FILTERS];

/** Every value is text, and is empty by default. Only `go` changes it. */
export const place = fromUrl();
const watchers = [];

function fromUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""]));
}

export function linkTo(values) {
  return `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;
}

/** Filters and views change often, so they get no entry in the browser's history. */
export function go(changes) {
  const changed = Object.keys(changes).filter((key) => String(changes[key]) !== place[key]);
  const isMinor = changed.every((key) => key === "view" || FILTERS.includes(key));
  history[isMinor ? "replaceState" : "pushState"](null, "", linkTo({ ...place, ...changes }));
  arrive();
}

function arrive() {
  const now = fromUrl();
  const changed = KEYS.filter((key) => now[key] !== place[key]);
  Object.assign(place, now);
  for (const [keys, react] of watchers) if (keys.some((key) => changed.includes(key))) react();
}

/** Call `react` now, and whenever one of those keys changes. */
export function watch(keys, react) {
  watchers.push([keys, react]);
  react();
}

addEventListener("popstate", arrive);
