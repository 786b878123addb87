// The form that stages a brownout. It is filled when it opens, and no poll touches it.

import { change, get, refreshAll } from "./api.js";
import { changesIn, DEFAULTS, faultTexts, partsOf, SETTINGS, textOf } from "./brownout-fields.js";
import { $, addOptions, el, tell } from "./dom.js";
import { place, watch } from "./place.js";
import { failed, onNews, scopeName } from "./scope.js";

/** Each is named as the mock's messages name it: `jitter`, or `capacity.queue`. */
const inputs = [...$("brownout-form").querySelectorAll("input[name]")];

let configured = null;
let textsAtFirst = null;

function settingAndPart(input) {
  const [key, part = "value"] = input.name.split(".");
  return [key, part];
}

function fill(brownout) {
  configured = brownout.configured;
  for (const input of inputs) {
    const [key, part] = settingAndPart(input);
    input.value = textOf(part, brownout.own[key], configured[key]);
    input.placeholder = partsOf(configured[key])[part] ?? DEFAULTS[part] ?? input.dataset.unset;
  }
  const faults = faultTexts(brownout.own.chaos, configured.chaos);
  $("chances").replaceChildren(...faults.map(faultRow));
  $("brownout-scope").textContent = scopeName();
  $("profiles-note").hidden = !brownout.has_profiles;
  textsAtFirst = texts();
  showMistake("");
}

function faultRow([name, percent]) {
  const usual = configured.chaos.faults[name];
  const fault = el("input", { value: name, ariaLabel: "Fault", readOnly: usual !== undefined });
  fault.placeholder = "Name; option=value";
  fault.setAttribute("list", "fault-names");
  const chance = el("input", { value: percent, placeholder: usual ?? 0, inputMode: "decimal" });
  fault.oninput = () => (chance.ariaLabel = `Chance of ${fault.value || "the fault"}, %`);
  fault.oninput();
  return el("div.chance", fault, chance, el("span.note", { ariaHidden: true }, "%"));
}

function texts() {
  const all = Object.fromEntries(SETTINGS.map((key) => [key, {}]));
  for (const input of inputs) {
    const [key, part] = settingAndPart(input);
    all[key][part] = input.value.trim();
  }
  all.chaos.faults = [...$("chances").children]
    .map((row) => [...row.querySelectorAll("input")].map((input) => input.value.trim()))
    .filter(([, percent]) => percent);
  return all;
}

function showMistake(message) {
  tell($("brownout-message"), message, "bad");
  for (const input of inputs) input.ariaInvalid = message.includes(`\`${input.name}\``);
}

$("open-brownout").onclick = async () => {
  const { scope } = place;
  try {
    const { brownout } = await get("inspector/overview");
    if (scope !== place.scope || $("brownout-dialog").open) return;
    fill(brownout);
    $("brownout-dialog").showModal();
  } catch (error) {
    failed(error);
  }
};

$("brownout-form").onsubmit = async (event) => {
  event.preventDefault();
  try {
    const body = JSON.stringify(changesIn(textsAtFirst, texts(), configured));
    await change("PATCH", "settings", { body });
    $("brownout-dialog").close();
    refreshAll();
  } catch (error) {
    showMistake(error.message);
  }
};

$("add-chance").onclick = () => {
  $("chances").append(faultRow(["", ""]));
  $("chances").lastChild.firstChild.focus();
};
$("close-brownout").onclick = () => $("brownout-dialog").close();
watch(["scope"], () => $("brownout-dialog").close()); // Back may lead to another scope
onNews("choices", ({ faults }) => addOptions($("fault-names"), Object.keys(faults)));
