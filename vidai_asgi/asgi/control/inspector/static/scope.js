// The header: whether the mock answers, and the scope with its bodies and its reset.

import { change, get, poll, refreshAll, token } from "./api.js";
import { $, confirmed, draw, el } from "./dom.js";
import { count, number, timeOfDay } from "./format.js";
import { go, place, watch } from "./place.js";

const SILENCE_MS = 2500;
const TYPING_MS = 250;
const LISTED_SCOPES = 100;

/** Tells of `overview` after each poll, of `choices` once, and of this page's own `reset`. */
const news = new EventTarget();
export const onNews = (kind, react) => news.addEventListener(kind, ({ detail }) => react(detail));
const announce = (kind, detail) => news.dispatchEvent(new CustomEvent(kind, { detail }));

let overview = null;
let hasChoices = false;
let answeredAt = null;

async function load(signal) {
  const silence = setTimeout(showSilence, SILENCE_MS);
  try {
    const fresh = await get("inspector/overview", {}, signal);
    if (!hasChoices) announce("choices", await get("inspector/choices", {}, signal));
    hasChoices = true;
    show(fresh);
  } finally {
    clearTimeout(silence);
  }
}

function show(fresh) {
  overview = fresh;
  answeredAt = Date.now();
  document.body.dataset.mock = "answering";
  $("bodies").ariaChecked = fresh.record_bodies;
  $("no-bodies").hidden = fresh.record_bodies;
  const apart = `With no --state, you see only one of the ${fresh.workers_apart} workers.`;
  draw($("problem"), fresh.workers_apart > 1 ? apart : "");
  announce("overview", fresh);
}

function showSilence() {
  showProblem({ message: "The mock is not answering. It may be paused, or very busy.", status: 0 });
}

function showProblem({ message, status }) {
  const isLocked = status === 401;
  if (isLocked && $("token-field").hidden) {
    $("token-field").hidden = false;
    $("token").focus();
  }
  document.body.dataset.mock = isLocked ? "locked" : "away";
  const aboutToken = token.get()
    ? "That control token is wrong."
    : "This mock needs its control token.";
  const age = answeredAt ? ` This is how it stood at ${timeOfDay(answeredAt)}.` : "";
  const mayPass = status === 0 || status >= 500;
  const aboutTheMock = mayPass ? `${message}${age} Still trying.` : message;
  draw($("problem"), isLocked ? aboutToken : aboutTheMock);
}

const refresh = poll(load, showProblem);
export const scopeName = () => place.scope || "default";

watch(["scope"], () => {
  overview = answeredAt = null;
  $("scope-name").textContent = scopeName();
  refresh();
});

let typing;
$("token").value = token.get();
$("token-field").hidden = !token.get();
$("token-field").onsubmit = (event) => event.preventDefault();
$("token").oninput = () => {
  token.set($("token").value);
  clearTimeout(typing);
  typing = setTimeout(refreshAll, TYPING_MS);
};

export const failed = (error) => confirmed(`That failed. ${error.message}`, "");

export function keepBodies(record_bodies) {
  const body = JSON.stringify({ record_bodies });
  return change("PATCH", "settings", { body }).then(refreshAll, failed);
}

$("bodies").onclick = () => keepBodies($("bodies").ariaChecked !== "true");

$("reset").onclick = async () => {
  const question =
    `Reset the scope “${scopeName()}” for everyone? Its open calls are cancelled, ` +
    "and its records, run-time rules and stored responses are forgotten. " +
    "So are its own latency, rates, capacity and chaos, which ends any brownout.";
  if (!(await confirmed(question, "Reset"))) return;
  const keptBodies = overview?.record_bodies;
  try {
    await change("POST", "reset");
    const { record_bodies } = await get("settings");
    if (keptBodies !== undefined && keptBodies !== record_bodies) await keepBodies(keptBodies);
    go({ call: "", since: "", rule: "" });
    announce("reset");
    refreshAll();
  } catch (error) {
    failed(error);
  }
};

// The list of scopes

let scopes = [];

function openScope(scope) {
  $("scopes").close();
  if (scope !== place.scope) go({ scope, call: "", since: "", rule: "", adding: "" });
}

function listScopes() {
  const wanted = $("scope").value.trim().toLowerCase();
  const found = scopes.filter(({ name }) => (name || "default").toLowerCase().includes(wanted));
  const cut = `The latest ${LISTED_SCOPES} of ${number(found.length)}. Type to find another.`;
  $("scope-list").replaceChildren(...found.slice(0, LISTED_SCOPES).map(scopeItem));
  $("scope-note").textContent = found.length > LISTED_SCOPES ? cut : "";
}

function scopeItem({ name, calls, record_bodies }) {
  const label = name ? el("b", name) : el("i", "default");
  const note = el("span.note", count(calls, "call"), record_bodies && " · keeps bodies");
  const button = el("button", { type: "button", ariaCurrent: name === place.scope }, label, note);
  button.onclick = () => openScope(name);
  return el("li", button);
}

$("choose-scope").onclick = async () => {
  $("scope").value = "";
  $("scopes").showModal();
  try {
    scopes = await get("scopes");
    listScopes();
  } catch (error) {
    $("scope-note").textContent = error.message;
  }
};
$("scope").oninput = listScopes;
$("close-scopes").onclick = () => $("scopes").close();
$("scope-form").onsubmit = (event) => {
  event.preventDefault();
  const name = $("scope").value.trim();
  const meansTheDefault = name === "default" && !scopes.some((scope) => scope.name === name);
  openScope(meansTheDefault ? "" : name);
};
