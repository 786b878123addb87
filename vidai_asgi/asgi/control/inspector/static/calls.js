// The list of calls. It follows new calls, but never while the reader is in it.

import { get, poll } from "./api.js";
import {
  $,
  addOptions,
  count,
  draw,
  drawRows,
  duration,
  el,
  enable,
  holdsSelection,
  number,
  timeOfDay,
  useArrows,
} from "./dom.js";
import { FILTERS, go, linkTo, place, watch } from "./place.js";
import { onNews } from "./scope.js";

const TYPING_MS = 250;
const MOST_MODELS = 500;

/** The newest page, which is kept up to date whatever is on screen. Null until it has loaded. */
let newest = null;
/** The page that is on screen. */
let shown = null;
/** For each page between the two, the index just above its first row. */
let trail = [];
let overview = null;

const filters = () => Object.fromEntries(FILTERS.map((key) => [key, place[key]]));
const isFiltered = () => FILTERS.some((key) => place[key]);
const fetchPage = (query, signal) => get("inspector/calls", { ...filters(), ...query }, signal);

async function load(signal) {
  const after = newest?.settled ?? 0;
  const fresh = await fetchPage({ after }, signal);
  if (newest && fresh.since !== newest.since) return startAgain(); // the scope has been reset
  newest = joined(fresh, after);
  if (isHeld()) await updateOpenCalls(signal);
  show(isHeld() ? shown : newest);
}

/** What is new, above the rows that can no longer change. */
function joined(fresh, after) {
  if (fresh.more || !after) return fresh;
  const isKept = ({ index }) =>
    index <= after && !(overview?.since === fresh.since && index <= overview.dropped);
  const rows = [...fresh.rows, ...newest.rows.filter(isKept)];
  const hasRoom = newest.more && rows.length < fresh.page_size; // so the next poll starts afresh
  const more = newest.more || rows.length > fresh.page_size;
  return {
    ...fresh,
    rows: rows.slice(0, fresh.page_size),
    more,
    settled: hasRoom ? 0 : fresh.settled,
  };
}

function isHeld() {
  const list = $("call-list");
  const isInUse =
    list.matches(":hover, :focus-within") || list.scrollTop > 0 || holdsSelection(list);
  return trail.length > 0 || (shown?.rows.length > 0 && isInUse);
}

/** Rows that are held still show how their calls end, even if they then fail the filters. */
async function updateOpenCalls(signal) {
  const page = shown;
  const open = page.rows.filter((row) => row.status === "pending").map((row) => row.index);
  if (!open.length) return;
  const query = { after: open.at(-1) - 1, before: open[0] + 1, only: open.join() };
  const { rows, since } = await get("inspector/calls", query, signal);
  if (since === page.since)
    page.rows = page.rows.map((old) => rows.find((row) => row.index === old.index) ?? old);
}

const refresh = poll(load, ({ message, status }) =>
  draw($("no-calls"), status === 400 ? message : ""),
);

function startAgain() {
  newest = shown = null;
  trail = [];
  $("calls").replaceChildren();
  $("show-new").hidden = true;
  draw($("no-calls"), "Loading…");
  refresh();
}

function show(page) {
  shown = page;
  drawRows($("calls"), page.rows, (call) => call.index, drawRow);
  markCurrent();
  draw($("no-calls"), page.rows.length ? "" : whyEmpty());
  enable($("older"), page.more);
  enable($("newer"), trail.length > 0);
  const top = trail[0] ?? (page.rows[0]?.index ?? Infinity) + 1;
  const waiting = newest.rows.filter((row) => row.index >= top).length;
  const mayBeMore = waiting === newest.page_size && newest.more;
  $("show-new").hidden = !waiting;
  draw(
    $("show-new"),
    mayBeMore ? `Show ${waiting}+ new calls` : `Show ${count(waiting, "new call")}`,
  );
}

function whyEmpty() {
  if (overview?.record_limit === 0) return "No calls are kept, since record_limit is 0.";
  if (trail.length) return "The older calls have been dropped.";
  return isFiltered()
    ? "No call passes these filters."
    : "No calls yet. Point a client here, or try a prompt below.";
}

function drawRow(call, row, cell) {
  const href = linkTo({ scope: place.scope, call: call.index, since: shown.since });
  draw(cell(0), href, () =>
    el("a.opener", { href, ariaLabel: `Call ${call.index}` }, String(call.index)),
  );
  draw(cell(1), timeOfDay(call.started_at));
  draw(cell(2), summary(call), ([title, note, text]) => [
    el("div", el("b", title), " ", el("span.note", note)),
    el("div.note", { title: text, dir: "auto" }, text),
  ]);
  draw(
    cell(3),
    [answeredBy(call), call.faults, call.warnings.length],
    ([source, faults, warnings]) => [
      el("div", { title: source }, source),
      el(
        "div",
        { title: faults.join(", ") },
        faults.map((name) => el("span.badge.warn", name)),
        warnings > 0 && el("span.badge.warn", count(warnings, "warning")),
      ),
    ],
  );
  draw(cell(4), [call.status, call.http_status, call.duration_ms], () => [
    el("div", statusBadge(call)),
    el("div.note", duration(call.duration_ms)),
  ]);
}

function summary(call) {
  const route = call.path ? `${call.method ?? ""} ${call.path}` : "generate()";
  if (call.wrong_path)
    return [
      route,
      "",
      call.meant ? `Meant ${call.meant.replace(/^\S+ /, "")}?` : "No route serves this",
    ];
  return [call.model || call.provider, call.model && call.provider, call.prompt || route];
}

export function answeredBy(call) {
  if (call.upstream) return `upstream ${call.upstream}`;
  if (call.cassette) return `cassette ${call.cassette}`;
  if (call.fallback) return "fallback";
  return call.rule_id ? `rule ${call.rule_id}` : "";
}

export function statusBadge({ status, http_status }) {
  const tone = { completed: "good", error: "bad", cancelled: "warn", pending: "busy" }[status];
  const word = { completed: "ok", pending: "open" }[status] ?? status;
  return el(`span.badge.${tone}`, `${http_status ?? ""} ${word}`.trim());
}

function markCurrent() {
  const index = String(shown?.since) === place.since ? place.call : "";
  for (const row of $("calls").rows) {
    row.classList.toggle("current", row.dataset.key === index);
    row.querySelector(".opener").ariaCurrent = row.dataset.key === index;
  }
}

// Paging

function turnTo(page, pagesAbove) {
  trail = pagesAbove;
  $("call-list").scrollTop = 0;
  show(page);
}

export function showNewest() {
  if (newest) turnTo(newest, []);
}

async function fetchAndTurn(before, pagesAbove) {
  const from = shown;
  try {
    const page = await fetchPage({ before });
    if (shown?.since === page.since && shown.rows[0]?.index === from.rows[0]?.index)
      turnTo(page, pagesAbove);
  } catch {
    // The header says why the mock does not answer.
  }
}

$("older").onclick = () =>
  fetchAndTurn(shown.rows.at(-1).index, [...trail, shown.rows[0].index + 1]);
$("newer").onclick = () =>
  trail.length > 1 ? fetchAndTurn(trail.at(-1), trail.slice(0, -1)) : showNewest();
$("show-new").onclick = () => {
  $("tabs").querySelector("button").focus();
  showNewest();
};

$("calls").onclick = (event) => {
  const row = event.target.closest("tr");
  const opensATab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!row || opensATab || (holdsSelection(row) && !event.target.matches(".opener"))) return;
  event.preventDefault();
  row.querySelector(".opener").focus({ preventScroll: true, focusVisible: !event.detail });
  go({ call: row.dataset.key, since: shown.since });
};
useArrows($("calls"));

// Filters

const fields = $("filters").elements;
let typing;

function applyFilters() {
  const given = new FormData($("filters"));
  go(Object.fromEntries(FILTERS.map((key) => [key, given.get(key) ?? ""])));
}

$("filters").onsubmit = (event) => event.preventDefault();
$("filters").oninput = ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, target === fields.search ? TYPING_MS : 0);
};
$("clear-filters").onclick = () => go(Object.fromEntries(FILTERS.map((key) => [key, ""])));

watch(["scope"], () => {
  overview = null;
  fields.model.length = 1;
});

watch(["scope", ...FILTERS], () => {
  for (const key of ["provider", "model", "status", "fault"]) {
    addOptions(fields[key], [place[key]]);
    fields[key].value = place[key];
  }
  fields.search.value = place.search;
  fields.warnings.checked = !!place.warnings;
  enable($("clear-filters"), isFiltered());
  enable($("older"), false);
  enable($("newer"), false);
  startAgain();
});
watch(["call", "since"], markCurrent);

onNews("choices", ({ providers, faults }) => {
  addOptions(fields.provider, providers);
  addOptions(fields.fault, [...faults.map((fault) => fault.name), "status"].sort());
});

onNews("overview", (fresh) => {
  overview = fresh;
  if (fields.model.length < MOST_MODELS) addOptions(fields.model, fresh.models.sort());
  draw($("call-count"), number(fresh.records));
  const isFull = fresh.records >= fresh.record_limit;
  const cause = isFull
    ? `record_limit is ${number(fresh.record_limit)}`
    : "records have a limit of size";
  const dropped = `${count(fresh.dropped, "older call")} dropped: ${cause}.`;
  draw($("kept"), fresh.dropped ? dropped : "");
  draw(
    $("refusal"),
    fresh.refusal,
    (last) =>
      last &&
      `At ${timeOfDay(last.at_ms)}, ${last.route} got a ${last.status}, and has no record. ${last.message}`,
  );
});
