// The list of calls. It follows new calls, but never while the reader is in it.

import { get, poll } from "./api.js";
import { $, badge, draw, drawRows, el, enable, holdsSelection, useArrows } from "./dom.js";
import { filters, isFiltered } from "./filters.js";
import { answeredBy, count, duration, number, outcome, routeOf, timeOfDay } from "./format.js";
import { FILTERS, go, linkTo, place, watch } from "./place.js";
import { onNews } from "./scope.js";

/** The newest page, which is kept up to date whatever is on screen. Null until it has loaded. */
let newest = null;
/** The page that is on screen. */
let shown = null;
/** For each page between the two, the index just above its first row. */
let trail = [];
let overview = null;

const fetchPage = (query, signal) => get("inspector/calls", { ...filters(), ...query }, signal);

async function load(signal) {
  const after = newest?.settled ?? 0;
  const fresh = await fetchPage({ after }, signal);
  if (after && fresh.since !== newest.since)
    newest = await fetchPage({}, signal); // after a reset
  else newest = after && !fresh.more ? joined(fresh, after) : fresh;
  if (isHeld()) await updateOpenCalls(signal);
  show(isHeld() ? shown : newest);
}

/** What is new, above the rows that can no longer change. */
function joined(fresh, after) {
  const dropped = overview?.since === fresh.since ? overview.dropped : 0;
  const older = newest.rows.filter(({ index }) => dropped < index && index <= after);
  const rows = [...fresh.rows, ...older];
  const hasRoom = newest.more && rows.length < fresh.page_size;
  return {
    ...fresh,
    rows: rows.slice(0, fresh.page_size),
    more: newest.more || rows.length > fresh.page_size,
    settled: hasRoom ? 0 : fresh.settled, // from 0, the next poll fills the page again
  };
}

function isHeld() {
  const list = $("call-list");
  const isBehindACall = !$("call").hidden && !list.checkVisibility();
  const isInUse = list.matches(":hover, :focus-within") || list.scrollTop || holdsSelection(list);
  return trail.length > 0 || (shown?.rows.length > 0 && (isInUse || isBehindACall));
}

/** Rows that are held still show how their calls end, even if they then fail the filters. */
async function updateOpenCalls(signal) {
  const page = shown;
  const open = page.rows.filter((row) => row.status === "pending").map((row) => row.index);
  if (!open.length) return;
  const query = { after: open.at(-1) - 1, before: open[0] + 1, only: open.join() };
  const { rows, since } = await get("inspector/calls", query, signal);
  const latest = (old) => rows.find((row) => row.index === old.index) ?? old;
  if (since === page.since) page.rows = page.rows.map(latest);
}

const refresh = poll(load, ({ message, status }) => {
  draw($("no-calls"), status === 400 ? message : "");
});

function startAgain() {
  newest = shown = null;
  trail = [];
  $("calls").replaceChildren();
  $("show-new").hidden = true;
  enable($("older"), false);
  enable($("newer"), false);
  draw($("no-calls"), "Loading…");
  refresh();
}

watch(["scope", ...FILTERS], startAgain);
onNews("reset", startAgain);

// Drawing

function show(page) {
  const wasReset = page.since !== newest.since;
  shown = page;
  drawRows($("calls"), page.rows, "index", drawRow);
  markCurrent();
  $("calls").classList.toggle("gone", wasReset);
  draw($("no-calls"), page.rows.length ? "" : whyEmpty());
  enable($("older"), page.more && !wasReset);
  enable($("newer"), trail.length > 0);
  const news = wasReset ? "Reset: show the new list" : newCalls();
  $("show-new").hidden = !news;
  draw($("show-new"), news);
}

function newCalls() {
  const top = trail[0] ?? (shown.rows[0]?.index ?? Infinity) + 1;
  const waiting = newest.rows.filter((row) => row.index >= top).length;
  if (waiting === newest.page_size && newest.more) return `Show ${waiting}+ new calls`;
  return waiting ? `Show ${count(waiting, "new call")}` : "";
}

function whyEmpty() {
  if (overview?.record_limit === 0) return "No calls are kept, since record_limit is 0.";
  if (trail.length) return "The older calls have been dropped.";
  if (place.search && !overview?.record_bodies) {
    return "No call passes. Prompts and replies are kept only while Keep bodies is on.";
  }
  if (isFiltered()) return "No call passes these filters.";
  return "No calls yet in this scope. Point a client here, choose another scope, or try a prompt.";
}

function drawRow(call, cell) {
  const href = linkTo({ scope: place.scope, call: call.index, since: shown.since });
  const link = () => el("a.opener", { href, ariaLabel: `Call ${call.index}` }, String(call.index));
  draw(cell(0), href, link);
  draw(cell(1), timeOfDay(call.started_at));
  draw(cell(2), summary(call), ([title, note, text]) => [
    el("div", el("b", title), " ", el("span.note", note)),
    el("div.note", { title: text, dir: "auto" }, text),
  ]);
  draw(cell(3), [answeredBy(call), call.warnings.length, call.faults], source);
  draw(cell(4), [outcome(call), duration(call.duration_ms)], ([result, took]) => [
    el("div", badge(...result)),
    el("div.note", took),
  ]);
}

function summary(call) {
  const route = routeOf(call);
  if (call.meant) return [route, "", `Meant ${call.meant.replace(/^\S+ /, "")}?`];
  if (call.wrong_path) return [route, "", "No route serves this"];
  return [call.model || call.provider, call.model && call.provider, call.prompt || route];
}

function source([answerer, warnings, faults]) {
  const warned = faults.length ? `⚠ ${warnings}` : count(warnings, "warning");
  const badges = [warnings > 0 && warned, ...new Set(faults)].filter(Boolean);
  const marks = badges.map((text) => badge(text, "warn"));
  return [el("div", { title: answerer }, answerer), el("div", { title: faults.join(", ") }, marks)];
}

function markCurrent() {
  const index = ["", String(shown?.since)].includes(place.since) ? place.call : "";
  for (const row of $("calls").rows) {
    row.classList.toggle("current", row.dataset.key === index);
    row.querySelector(".opener").ariaCurrent = row.dataset.key === index;
  }
}

watch(["call", "since"], markCurrent);

onNews("overview", (fresh) => {
  overview = fresh;
  const { records, record_limit: limit, dropped, refusal } = fresh;
  const cause =
    records < limit ? "records have a limit of size" : `record_limit is ${number(limit)}`;
  draw($("call-count"), number(records));
  draw($("kept"), dropped ? `${count(dropped, "older call")} dropped: ${cause}.` : "");
  draw($("refusal"), refusal && unrecorded(refusal));
});

function unrecorded({ at_ms, route, status, message }) {
  return `At ${timeOfDay(at_ms)}, ${route} got a ${status}, and has no record. ${message}`;
}

// Paging and opening

function turnTo(page, pagesAbove) {
  trail = pagesAbove;
  $("call-list").scrollTop = 0;
  show(page);
}

export function showNewest() {
  if (newest) turnTo(newest, []);
}

async function fetchAndTurn(before, pagesAbove) {
  const [firstRow] = $("calls").rows;
  const page = await fetchPage({ before }).catch(() => null); // the header says why it failed
  const isStillWanted = firstRow?.isConnected ?? shown !== null;
  if (page && isStillWanted) turnTo(page, pagesAbove);
}

$("older").onclick = () => {
  fetchAndTurn(shown.rows.at(-1).index, [...trail, shown.rows[0].index + 1]);
};
$("newer").onclick = () => {
  if (trail.length > 1) fetchAndTurn(trail.at(-1), trail.slice(0, -1));
  else showNewest();
};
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
