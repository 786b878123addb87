// Builds and updates elements. Strings only ever become text, and nothing unchanged is redrawn.

import { count } from "./format.js";

export const $ = (id) => document.getElementById(id);

/** `el("p.note", {title}, ...children)`. The attributes are optional, and so is any child. */
export function el(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  if (rest[0]?.constructor === Object) Object.assign(node, rest.shift());
  put(node, rest);
  return node;
}

function put(node, children) {
  node.replaceChildren();
  for (const child of [children].flat(Infinity)) if (child) node.append(child);
}

export const badge = (text, tone = "") => el(`span.badge.${tone}`, text);

/** Reading the selection forces a slow layout, so it is skipped for a node that is still empty. */
export function holdsSelection(node) {
  const selection = getSelection();
  return node.hasChildNodes() && !selection.isCollapsed && selection.containsNode(node, true);
}

const drawn = new WeakMap();
const postponed = new Map();

/** Fill `node` with `render(data)`, if the data are new. That waits while its text is selected. */
export function draw(node, data, render = (text) => text) {
  const key = JSON.stringify(data);
  postponed.delete(node);
  if (drawn.get(node) === key) return;
  if (holdsSelection(node)) {
    postponed.set(node, () => draw(node, data, render));
  } else {
    drawn.set(node, key);
    put(node, render(data));
  }
}

document.addEventListener("selectionchange", () =>
  [...postponed.values()].forEach((redo) => redo()),
);

/** Give a table one row for each item. One whose `key` is there already keeps its element. */
export function drawRows(body, items, key, drawCells) {
  const wanted = new Set(items.map((item) => String(item[key])));
  for (const row of [...body.rows]) if (!wanted.has(row.dataset.key)) row.remove();
  const existing = new Map([...body.rows].map((row) => [row.dataset.key, row]));
  let next = body.firstElementChild;
  for (const item of items) {
    const row = existing.get(String(item[key])) ?? el("tr");
    if (row === next) next = row.nextElementSibling;
    else body.insertBefore(row, next).dataset.key = item[key];
    drawCells(item, (column) => row.cells[column] ?? row.insertCell());
  }
}

/** Tab stops at only one of a table's rows. The arrow keys lead to the others' `.opener`. */
export function useArrows(body) {
  function placeTheStop() {
    const stop = body.querySelector("tr:focus-within") ?? body.querySelector(".current");
    for (const control of body.querySelectorAll(".opener, .mover")) {
      control.tabIndex = (stop ?? body.rows[0]).contains(control) ? 0 : -1;
    }
  }
  new MutationObserver(placeTheStop).observe(body, { childList: true, subtree: true });
  body.addEventListener("focusin", placeTheStop);
  body.addEventListener("keydown", (event) => {
    const at = event.target.closest("tr").sectionRowIndex;
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: body.rows.length - 1 }[
      event.key
    ];
    if (to === undefined) return;
    event.preventDefault();
    body.rows[to]?.querySelector(".opener")?.focus();
  });
}

/** Tabs whose `value`s are given to `choose`. The result shows the one with a value. */
export function useTabs(list, choose) {
  const tabs = [...list.querySelectorAll("[role=tab]")];
  tabs.forEach((tab, at) => {
    tab.onclick = () => choose(tab.value);
    tab.onkeydown = ({ key }) => {
      const next = tabs[{ ArrowLeft: at - 1, ArrowRight: at + 1 }[key]];
      next?.focus();
      next?.click();
    };
  });
  return (value) => {
    const chosen = tabs.find((tab) => tab.value === value) ?? tabs[0];
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      $(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
  };
}

export function addOptions(select, values) {
  const present = new Set([...select.children].map((option) => option.value));
  const absent = values.filter((value) => !present.has(value));
  select.append(...absent.map((value) => new Option(value, value)));
}

/** Unlike `disabled`, this leaves a button with the keyboard's focus. */
export function enable(button, enabled) {
  button.ariaDisabled = !enabled;
}

function ignoreIfDisabled(event) {
  if (event.target.closest("[aria-disabled=true]")) event.stopPropagation();
}

addEventListener("click", ignoreIfDisabled, { capture: true });

/** Put a message in a callout. `tone` is good, warn, bad or nothing. */
export function tell(node, message, tone = "") {
  node.className = `callout ${tone}`;
  draw(node, message);
}

/** Its content is made when it is first opened. */
export function disclosure(summary, content) {
  const details = el("details", el("summary", summary));
  details.addEventListener("toggle", () => details.append(el("div.stack", content())), {
    once: true,
  });
  return details;
}

/** Text of any length. Past `most` characters, the rest is one click away. */
export function longText(name, text, most = 3000) {
  if (text.length <= most * 1.2) return el(name, text);
  const node = el(name, { tabIndex: -1 }, `${text.slice(0, most).toWellFormed()}… `);
  const showAll = () => {
    node.textContent = text;
    node.focus({ preventScroll: true });
  };
  node.append(
    el("button.link", { onclick: showAll }, `Show all ${count(text.length, "character")}`),
  );
  return node;
}

export function confirmed(question, verb) {
  $("question-text").textContent = question;
  $("question-yes").textContent = verb;
  $("question").returnValue = "";
  $("question").showModal();
  return new Promise((resolve) => {
    $("question").onclose = () => resolve(!!$("question").returnValue);
  });
}
