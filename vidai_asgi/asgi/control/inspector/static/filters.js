// The controls above the list of calls.

import { get, poll } from "./api.js";
import { $, addOptions, enable } from "./dom.js";
import { FILTERS, go, place, watch } from "./place.js";
import { onNews } from "./scope.js";

const TYPING_MS = 250;
const MOST_MODELS = 500;
const FORCED_STATUS = "status"; // the fault of X-Mock-Status and drop_pct, which has no builder

const fields = $("filters").elements;
const eachFilter = (valueOf) => Object.fromEntries(FILTERS.map((key) => [key, valueOf(key)]));

export const filters = () => ({ ...eachFilter((key) => place[key]), search: place.search.trim() });
export const isFiltered = () => FILTERS.some((key) => place[key]);

let typing;

function apply() {
  const given = new FormData($("filters"));
  go(eachFilter((key) => given.get(key) ?? ""));
}

$("filters").onsubmit = (event) => event.preventDefault();
$("filters").oninput = ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(apply, target === fields.search ? TYPING_MS : 0);
};
$("clear-filters").onclick = () => go(eachFilter(() => ""));

onNews("choices", ({ providers, faults }) => {
  addOptions(fields.provider, providers);
  addOptions(fields.fault, [...Object.keys(faults), FORCED_STATUS].sort());
});

// The menu of models grows with the calls that have come since it was last filled.

const NO_CALLS = { calls: 0, since: 0 };
let known = NO_CALLS;
let latest = NO_CALLS;

async function loadModels(signal) {
  const now = latest;
  const after = now.since === known.since ? known.calls : 0;
  if (now.calls === after || fields.model.length >= MOST_MODELS) return;
  addOptions(fields.model, await get("inspector/models", { after }, signal));
  known = now;
}

const refreshModels = poll(loadModels);

onNews("overview", (overview) => {
  const isTheFirst = latest === NO_CALLS;
  latest = overview;
  if (isTheFirst) refreshModels();
});

watch(["scope"], () => {
  known = latest = NO_CALLS;
  fields.model.length = 1;
  refreshModels();
});

watch(["scope", ...FILTERS], () => {
  for (const key of ["provider", "model", "status", "fault"]) {
    addOptions(fields[key], [place[key]]);
    fields[key].value = place[key];
  }
  fields.search.value = place.search;
  fields.warnings.checked = Boolean(place.warnings);
  enable($("clear-filters"), isFiltered());
});
