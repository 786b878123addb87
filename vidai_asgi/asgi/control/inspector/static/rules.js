// The list of rules, in the order in which they are tried.

import { change, get, poll, request } from "./api.js";
import { $, draw, drawRows, el, enable, holdsSelection, number, useArrows } from "./dom.js";
import { go, place, watch } from "./place.js";

let page = null;
let start = 0;
let failure = "";

async function load(signal) {
  page = await get("inspector/rules", { start }, signal);
  if (start && start >= page.total) return turnTo(0);
  const focused = document.activeElement;
  drawRows($("rules"), page.rows, (rule) => rule.id, drawRow);
  if ($("rules").contains(focused)) focused.focus({ preventScroll: true }); // its row may have moved
  markCurrent();
  draw($("rule-count"), number(page.total));
  draw($("no-rules"), page.total ? "" : "No rules. Add one, or make one from a call.");
  const end = start + page.rows.length;
  const range =
    page.rows.length < page.total
      ? `${number(start + 1)} to ${number(end)} of ${number(page.total)}. `
      : "";
  draw($("rules-note"), failure || `${range}The first rule that applies gives the reply.`);
  enable($("earlier-rules"), start > 0);
  enable($("later-rules"), end < page.total);
}

const refresh = poll(load, () => {}); // the header says why the mock does not answer

function drawRow(rule, row, cell) {
  const isAdded = rule.position < page.added;
  draw(cell(0), isAdded, () =>
    isAdded ? [mover(rule.id, -1), mover(rule.id, 1)] : el("span.note", "config"),
  );
  const [up, down] = cell(0).querySelectorAll("button");
  if (up) enable(up, rule.position > 0);
  if (down) enable(down, rule.position < page.added - 1);
  draw(cell(1), rule.id, (id) => el("button.link.opener", id));
  draw(cell(2), rule.when, (pairs) => (pairs.length ? lines(pairs) : el("span.note", "always")));
  draw(cell(3), rule.then, lines);
  draw(cell(4), number(rule.hits));
}

const lines = (pairs) => pairs.map(([key, text]) => el("div", el("span.note", `${key} `), text));

function mover(id, places) {
  const ariaLabel = `Move ${id} ${places < 0 ? "up" : "down"}`;
  const onclick = () =>
    attempt(() => change("POST", "inspector/rule/move", { query: { id, places } }));
  return el("button.mover", { ariaLabel, title: ariaLabel, onclick }, places < 0 ? "↑" : "↓");
}

async function attempt(action) {
  failure = await action().then(
    () => "",
    (error) => error.message,
  );
  if (failure) draw($("rules-note"), failure);
  refresh();
}

function markCurrent() {
  for (const row of $("rules").rows)
    row.classList.toggle("current", row.dataset.key === place.rule);
}

function turnTo(position) {
  start = position;
  failure = "";
  $("rules").closest(".list").scrollTop = 0;
  refresh();
}

$("earlier-rules").onclick = () => turnTo(Math.max(0, start - page.page_size));
$("later-rules").onclick = () => turnTo(start + page.page_size);

$("rules").onclick = ({ target }) => {
  const row = target.closest("tr");
  if (row && !target.matches(".mover") && (target.matches(".opener") || !holdsSelection(row))) {
    go({ rule: row.dataset.key, adding: "" });
  }
};
useArrows($("rules"));

$("export").onclick = () =>
  attempt(async () => {
    const href = URL.createObjectURL(new Blob([await request("GET", "rules.yaml")]));
    el("a", { href, download: "rules.yaml" }).click();
    URL.revokeObjectURL(href);
  });

watch(["scope"], () => {
  $("rules").replaceChildren();
  enable($("earlier-rules"), false);
  enable($("later-rules"), false);
  turnTo(0);
});
watch(["rule"], markCurrent);
