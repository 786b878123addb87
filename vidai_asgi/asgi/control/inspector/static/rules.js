// The list of rules, in the order in which they are tried.

import { change, get, poll, request } from "./api.js";
import { $, draw, drawRows, el, enable, holdsSelection, useArrows } from "./dom.js";
import { number } from "./format.js";
import { go, place, watch } from "./place.js";

let page = null;
let start = 0;
let failure = "";

async function load(signal) {
  page = await get("inspector/rules", { start }, signal);
  if (start && start >= page.total) turnTo(0);
  else show();
}

const refresh = poll(load);

function show() {
  const { rows, total } = page;
  const focused = document.activeElement;
  drawRows($("rules"), rows, "id", drawRow);
  if ($("rules").contains(focused)) focused.focus({ preventScroll: true }); // it may have moved
  markCurrent();
  const end = start + rows.length;
  const range = `${number(start + 1)} to ${number(end)} of ${number(total)}.`;
  const note = rows.length < total ? range : "The first rule that applies gives the reply.";
  draw($("rules-note"), failure || note);
  draw($("rule-count"), number(total));
  draw($("no-rules"), total ? "" : "No rules. Add one, or make one from a call.");
  enable($("previous-rules"), start > 0);
  enable($("next-rules"), end < total);
}

function drawRow({ id, position, when, then, hits, hidden_by }, cell) {
  const isAdded = position < page.added;
  draw(cell(0), isAdded, () => (isAdded ? [mover(id, -1), mover(id, 1)] : note("config")));
  if (isAdded) {
    enable(cell(0).firstChild, position > 0);
    enable(cell(0).lastChild, position < page.added - 1);
  }
  draw(cell(1), id, () => el("button.link.opener", id));
  draw(cell(2), [when, hidden_by], () => [
    when.length ? lines(when) : note("always"),
    hidden_by && el("p.callout.warn", `Never reached: ${hidden_by} answers first.`),
  ]);
  draw(cell(3), then, lines);
  draw(cell(4), number(hits));
}

const note = (text) => el("span.note", text);
const lines = (pairs) => pairs.map(([key, text]) => el("div", note(`${key} `), el("bdi", text)));

function mover(id, places) {
  const ariaLabel = `Move ${id} ${places < 0 ? "up" : "down"}`;
  const move = () => change("POST", "inspector/rule/move", { query: { id, places } });
  const button = el("button.mover", { ariaLabel, title: ariaLabel }, places < 0 ? "↑" : "↓");
  button.onclick = () => attempt(move);
  return button;
}

async function attempt(action) {
  try {
    await action();
    failure = "";
  } catch (error) {
    failure = error.message;
    draw($("rules-note"), failure);
  }
  refresh();
}

function markCurrent() {
  for (const row of $("rules").rows) {
    const isOpen = row.dataset.key === place.rule;
    if (isOpen && !row.classList.contains("current")) row.scrollIntoView({ block: "nearest" });
    row.classList.toggle("current", isOpen);
  }
}

function turnTo(position) {
  start = position;
  failure = "";
  $("rules").closest(".list").scrollTop = 0;
  refresh();
}

async function download() {
  const href = URL.createObjectURL(new Blob([await request("GET", "rules.yaml")]));
  el("a", { href, download: "rules.yaml" }).click();
  URL.revokeObjectURL(href);
}

$("export").onclick = () => attempt(download);
$("previous-rules").onclick = () => turnTo(Math.max(0, start - page.page_size));
$("next-rules").onclick = () => turnTo(start + page.page_size);

$("rules").onclick = ({ target }) => {
  const row = target.closest("tr");
  if (row && !target.matches(".mover") && (target.matches(".opener") || !holdsSelection(row))) {
    go({ rule: row.dataset.key, adding: "" });
  }
};
useArrows($("rules"));

watch(["scope"], () => {
  $("rules").replaceChildren();
  enable($("previous-rules"), false);
  enable($("next-rules"), false);
  turnTo(0);
});
watch(["rule"], markCurrent);
