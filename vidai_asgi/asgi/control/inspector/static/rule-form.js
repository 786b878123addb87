// The form that shows, adds, changes and deletes one rule. Others may be changing it too.

import { change, get, MOCK_URL, poll, refreshAll } from "./api.js";
import { $, addOptions, confirmed, tell } from "./dom.js";
import { go, place, watch } from "./place.js";
import { editedJson, EXAMPLES, valuesOf } from "./rule-fields.js";
import { onNews, scopeName } from "./scope.js";

const EXACT_CONDITIONS = ["prompt", "model", "tool"];
const RARE_CONDITIONS = ["system", "tool", "tool_result", "turn", "endpoint", "header"];
const NEW_RULE = { texts: {}, options: {} };
const CONTROL_OF = { regex: "prompt", generator: "reply", fault: "fault_options" };

const controls = $("rule").elements;
const named = [...$("rule").querySelectorAll("[name]")];
const values = () => Object.fromEntries(named.map((one) => [one.name, one.value]));
const say = (message, tone) => tell($("rule-message"), message, tone);

/** The rule in the form, and its controls' values before any change. Null until it has loaded. */
let opened = null;
/** The version that the mock was last seen to have; null if the rule has gone. */
let latest;
let isSaving = false;
let faults = {};

const isChanged = () => opened && named.some((one) => one.value !== opened.before[one.name]);

async function load(signal) {
  if ($("rule").hidden || !place.rule || isSaving) return;
  const rule = await get("inspector/rule", { id: place.rule, version: latest }, signal);
  if (!rule) return;
  if (latest === null) say("");
  latest = rule.version;
  if (!isChanged()) fill(rule);
  else if (latest !== opened.rule.version) say("Someone else has changed this rule.", "warn");
}

const refresh = poll(load, ({ message, status }) => {
  const hasJustGone = status === 404 && latest !== null;
  if (hasJustGone) latest = null;
  if (hasJustGone || (!opened && status !== 401)) say(message, "warn");
});

function fill(rule, typed = {}) {
  const show = (given) => {
    addOptions(controls.fault, [given.fault ?? ""]);
    for (const one of named) one.value = given[one.name] ?? one.value;
  };
  show(valuesOf(rule));
  opened = { rule, before: values() };
  show(typed);
  for (const key of EXACT_CONDITIONS) {
    controls[key].placeholder = rule.texts[key] === '""' ? "(empty)" : "Any";
  }
  const fixed = whyFixed(rule);
  $("rule-subtitle").textContent = fixed || `For the scope “${scopeName()}”, until it is reset.`;
  $("rule-fields").hidden = false;
  $("rule-fields").disabled = $("rule-buttons").hidden = Boolean(fixed);
  $("delete-rule").hidden = !place.rule;
  $("more-conditions").open = RARE_CONDITIONS.some((key) => key in rule.texts || typed[key]);
  fitControls();
}

function whyFixed({ source, texts }) {
  const inPython = JSON.parse(texts.python ?? "[]").map((key) => `Its ${key} is in Python.`);
  const why = source === "config" ? ["This rule is in the config.", ...inPython] : inPython;
  return why.length > 0 && `${why.join(" ")} It cannot be changed here.`;
}

/** Hide the controls that the current choices have no use for. */
function fitControls() {
  const fault = faults[controls.fault.value];
  controls.reply.hidden = controls.reply_kind.value === "none";
  controls.reply.classList.toggle("code", controls.reply_kind.value !== "text");
  controls.tool_result.hidden = ["true", "false"].includes(controls.tool_result_how.value);
  controls.fault_options.hidden = !(fault?.options || controls.fault_options.value);
  controls.fault_options.placeholder = fault?.options ?? "";
  controls.fault.title = fault?.effect ?? "";
  $("discard").hidden = !isChanged();
}

// What has been typed and not saved stays with the browser's tab, for each rule.

const draftKey = () => JSON.stringify(["vidai-draft", MOCK_URL, place.scope, place.rule]);
const dropDraft = () => sessionStorage.removeItem(draftKey());

function keepDraft() {
  dropDraft();
  try {
    if (isChanged()) sessionStorage.setItem(draftKey(), JSON.stringify([opened.rule, values()]));
  } catch {
    say("This is too long to keep as a draft. Save it before you leave.", "warn");
  }
}

$("rule").oninput = ({ target }) => {
  const isAnExample = Object.values(EXAMPLES).includes(controls.reply.value);
  if (target === controls.reply_kind && isAnExample) controls.reply.value = EXAMPLES[target.value];
  if (target === controls.fault) controls.fault_options.value = "";
  if ($("rule-message").matches(".good")) say("");
  target.ariaInvalid = null;
  keepDraft();
  fitControls();
};

function reopen() {
  const draft = JSON.parse(sessionStorage.getItem(draftKey()));
  opened = null;
  latest = undefined;
  markInvalid(null);
  say(draft ? "These changes are not saved yet." : "");
  $("rule-title").textContent = place.rule ? `Rule ${place.rule}` : "A new rule";
  $("rule-subtitle").textContent = "";
  $("rule-fields").hidden = $("rule-buttons").hidden = true;
  if (draft) fill(...draft);
  else if (!place.rule) fill(NEW_RULE);
  queueMicrotask(refresh); // once the form is on screen
}

watch(["scope", "rule", "adding"], reopen);

$("discard").onclick = () => {
  dropDraft();
  reopen();
  $("rule-title").focus();
};

// Saving

export function openSavedRule({ id, warnings }, message) {
  go({ tab: "rules", rule: id, adding: "" });
  say([message, ...warnings].join("\n"), warnings.length ? "warn" : "good");
  if (!$("rule").contains(document.activeElement) || !opened) $("rule-title").focus();
  refreshAll();
}

function markInvalid(key) {
  for (const one of named) one.ariaInvalid = one.name === (CONTROL_OF[key] ?? key) || null;
}

async function attempt(action) {
  if (isSaving) return;
  isSaving = true;
  try {
    await action();
  } catch (error) {
    markInvalid(/^`(\w+)[^`]*`:/.exec(error.message)?.[1]);
    say(error.message, "bad");
  }
  isSaving = false;
  refresh();
}

/** It asks before it replaces someone else's change, or brings a deleted rule back. */
async function stored(body) {
  const send = (method, query) => change(method, "inspector/rule", { query, body });
  if (!place.rule) return send("POST");
  try {
    return await send("PUT", { id: place.rule, version: opened.rule.version });
  } catch (error) {
    const isGone = error.status === 404;
    if (isGone && (await confirmed("This rule has gone. Add it again?", "Add")))
      return send("POST");
    if (error.status === 409 && (await confirmed(`${error.message} Replace it?`, "Replace"))) {
      return send("PUT", { id: place.rule });
    }
    throw error;
  }
}

async function save() {
  const key = draftKey();
  const sent = values();
  say("Saving…");
  const saved = await stored(editedJson(opened.rule, opened.before, sent));
  sessionStorage.removeItem(key);
  if (key !== draftKey()) return; // the reader has moved on
  const typedSince = Object.entries(values()).filter(([name, value]) => value !== sent[name]);
  fill(saved.rule, Object.fromEntries(typedSince));
  latest = saved.rule.version;
  markInvalid(null);
  openSavedRule(saved, "Saved.");
}

async function remove() {
  if (!(await confirmed(`Delete the rule “${place.rule}”?`, "Delete"))) return;
  await change("DELETE", "inspector/rule", { query: { id: place.rule } });
  dropDraft();
  go({ rule: "" });
  $("add-rule").focus();
  refreshAll();
}

$("rule").onsubmit = (event) => {
  event.preventDefault();
  attempt(save);
};
$("delete-rule").onclick = () => attempt(remove);
$("add-rule").onclick = () => {
  go({ rule: "", adding: "1" });
  controls.prompt.focus();
};

onNews("choices", (choices) => {
  faults = choices.faults;
  addOptions($("provider-names"), choices.providers);
  addOptions(controls.fault, Object.keys(faults));
  fitControls();
});
