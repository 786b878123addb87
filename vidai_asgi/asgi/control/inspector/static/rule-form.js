// The form that shows, adds, changes and deletes one rule.

import { change, poll, refreshAll, request } from "./api.js";
import { $, addOptions, confirmed, tell } from "./dom.js";
import { go, place, watch } from "./place.js";
import { edited, EXAMPLES, parseExactly, valuesOf } from "./rule-fields.js";
import { onNews, scopeName } from "./scope.js";

const RARE_CONDITIONS = ["system", "tool", "tool_result", "turn", "endpoint", "header"];
const controls = Object.fromEntries(
  [...$("rule").querySelectorAll("[name]")].map((one) => [one.name, one]),
);
const values = () =>
  Object.fromEntries(Object.entries(controls).map(([name, one]) => [name, one.value]));

/** The rule in the form, and its controls' values before any change. Null until it has loaded. */
let opened = null;
let isSaving = false;
let faults = [];

async function load(signal) {
  if (opened || !place.rule) return;
  const { rule, source } = parseExactly(
    await request("GET", "inspector/rule", { query: { id: place.rule }, signal }),
  );
  if (source === "config")
    fill(rule, "This rule is in the mock's config, and can be changed only there.");
  else fill(rule, rule.python && "This rule has Python in it, so it cannot be changed here.");
}

const refresh = poll(
  load,
  ({ message, status }) => status !== 401 && tell($("rule-message"), message, "warn"),
);

function fill(rule, whyFixed) {
  const given = valuesOf(rule);
  if (place.adding) given.reply_kind = "text";
  addOptions(controls.fault, [given.fault]);
  for (const [name, value] of Object.entries(given)) controls[name].value = value;
  opened = { rule, before: values() };
  $("rule-subtitle").textContent = whyFixed || `For the scope “${scopeName()}”, until it is reset.`;
  $("rule-fields").hidden = false;
  $("rule-fields").disabled = $("rule-buttons").hidden = !!whyFixed;
  $("delete-rule").hidden = !!place.adding;
  $("more-conditions").open = RARE_CONDITIONS.some((key) => key in rule);
  fitControls();
}

/** Hide the controls that the current choices have no use for. */
function fitControls() {
  const kind = controls.reply_kind.value,
    fault = faults.find(({ name }) => name === controls.fault.value);
  controls.reply.hidden = kind === "none";
  controls.reply.classList.toggle("code", kind !== "text");
  controls.tool_result.hidden = ["true", "false"].includes(controls.tool_result_how.value);
  controls.fault_options.hidden = !(fault?.options || controls.fault_options.value);
  controls.fault_options.placeholder = fault?.options ?? "";
  controls.fault.title = fault?.effect ?? "";
}

$("rule").onchange = ({ target }) => {
  const isAnExample = Object.values(EXAMPLES).includes(controls.reply.value);
  if (target === controls.reply_kind && isAnExample) controls.reply.value = EXAMPLES[target.value];
  if (target === controls.fault) controls.fault_options.value = "";
  fitControls();
};
$("rule").oninput = () => {
  if ($("rule-message").matches(".good")) tell($("rule-message"), "");
};

function reopen() {
  opened = null;
  tell($("rule-message"), "");
  $("rule-title").textContent = place.adding ? "A new rule" : `Rule ${place.rule}`;
  if (place.adding) return fill({});
  $("rule-subtitle").textContent = "";
  $("rule-fields").hidden = $("rule-buttons").hidden = true;
  refresh();
}

watch(["scope", "rule", "adding"], reopen);

export function openSavedRule({ id, warnings }, message) {
  if (id === place.rule) opened = null; // so that it is loaded again, as the mock now has it
  go({ tab: "rules", rule: id, adding: "" });
  tell($("rule-message"), [message, ...warnings].join("\n"), warnings.length ? "warn" : "good");
  if (!$("rule").contains(document.activeElement) || !document.activeElement.checkVisibility())
    $("rule-title").focus();
  refreshAll();
}

async function attempt(action) {
  if (isSaving) return;
  isSaving = true;
  try {
    await action();
  } catch (error) {
    tell($("rule-message"), error.message, "bad");
  }
  isSaving = false;
}

$("rule").onsubmit = (event) => {
  event.preventDefault();
  attempt(async () => {
    const body = edited(opened.rule, opened.before, values());
    const saved = await change(place.adding ? "POST" : "PUT", "inspector/rule", {
      query: { id: place.rule },
      body,
    });
    openSavedRule(saved, "Saved.");
  });
};

$("delete-rule").onclick = () =>
  attempt(async () => {
    if (!(await confirmed(`Delete the rule “${place.rule}”?`, "Delete"))) return;
    await change("DELETE", "inspector/rule", { query: { id: place.rule } });
    go({ rule: "" });
    $("add-rule").focus();
    refreshAll();
  });

$("add-rule").onclick = () => {
  go({ rule: "", adding: "1" });
  controls.prompt.focus();
};

onNews("choices", (choices) => {
  faults = choices.faults;
  addOptions($("provider-names"), choices.providers);
  addOptions(
    controls.fault,
    faults.map((fault) => fault.name),
  );
  fitControls();
});
