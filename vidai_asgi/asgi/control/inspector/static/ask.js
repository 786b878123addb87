// Sends a prompt to one of the mock's providers, and says how its stream ended.

import { headers, messageIn, MOCK_URL, refreshAll, refusal } from "./api.js";
import { showNewest } from "./calls.js";
import { $, addOptions, el, tell } from "./dom.js";
import { count, duration } from "./format.js";
import { PROVIDERS } from "./providers.js";
import { faultText } from "./rule-fields.js";
import { onNews } from "./scope.js";

const USUAL_ENDS = ["stop", "end_turn", "completed", "tool_calls", "tool_use"];
const TICK_MS = 250;

let asking = null;
let faults = {};

/** It gives a verdict: a sentence, and its tone. */
async function ask(signal, progress) {
  const provider = PROVIDERS[$("provider").value];
  const model = $("model").value.trim();
  const key = $("key").value.trim();
  const response = await fetch(MOCK_URL + provider.path(model), {
    method: "POST",
    signal,
    headers: headers({
      "content-type": "application/json",
      "x-vidai-fault": faultText(progress.fault, $("fault-options").value),
      ...(provider.headers?.(key) ?? { authorization: key && `Bearer ${key}` }),
    }),
    body: JSON.stringify(provider.body(model, $("prompt").value)),
  });
  progress.heardAt = performance.now();
  if (!response.ok) return [`HTTP ${response.status}: ${await refusal(response)}`, "bad"];
  return (await read(provider, response.body, progress)) ?? ending(progress);
}

/** It gives a verdict only if the stream fails. */
async function read(provider, body, progress) {
  for await (const data of provider.events(body)) {
    progress.frames += 1;
    progress.heardAt = performance.now();
    progress.saidDone = data === "[DONE]";
    const event = progress.saidDone ? {} : parsed(data);
    if (!event) return [`Frame ${progress.frames} is not JSON: “${data.slice(0, 200)}”`, "bad"];
    const { text, thought, finish, isRefusal, error } = provider.read(event);
    if (error) return [`An error in the stream: ${messageIn(error) ?? error}`, "bad"];
    say(thought, "thought");
    say(text, "said");
    progress.reason = finish || progress.reason;
    progress.isRefused ||= isRefusal;
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Text is added to, and never replaced, so that it can be selected as it arrives. */
function say(text, look) {
  if (!text) return;
  const last = $("answer-text").lastElementChild;
  if (last?.className === look) last.firstChild.appendData(text);
  else $("answer-text").append(el(`span.${look}`, { dir: "auto" }, text.trimStart() || " "));
}

function showWaiting({ beganAt, heardAt }) {
  const seconds = Math.floor((performance.now() - (heardAt ?? beganAt)) / 1000);
  if (!heardAt) tell($("verdict"), `Waiting for a response${seconds ? `: ${seconds} s` : "…"}`);
  else tell($("verdict"), seconds ? `Stalled: nothing new for ${seconds} s.` : "Streaming…");
}

function ending({ beganAt, frames, reason, isRefused, saidDone, fault }) {
  if (!reason && saidDone) return ["It ended with [DONE], but no finish reason.", "bad"];
  if (!reason) return [`Cut short, with no finish reason, after ${count(frames, "frame")}.`, "bad"];
  const doubts = [
    isRefused && "The model refused.",
    !$("answer-text").textContent && "It has no text.",
    fault && `It was sent with the fault ${fault}.`,
  ].filter(Boolean);
  const isUsual = USUAL_ENDS.includes(reason.toLowerCase()) && !doubts.length;
  const verdict = `Finished in ${duration(performance.now() - beganAt)}, with reason ${reason}.`;
  return [[verdict, ...doubts].join(" "), isUsual ? "good" : "warn"];
}

function broken(signal, { heardAt, frames }) {
  if (signal.aborted && heardAt) return [`Stopped, after ${count(frames, "frame")}.`, "warn"];
  if (signal.aborted) return ["Stopped, before any response.", "warn"];
  if (heardAt) return ["The connection was cut. The call's record may have more text.", "bad"];
  return ["The connection failed, with no response.", "bad"];
}

$("ask").onsubmit = async (event) => {
  event.preventDefault();
  asking?.abort();
  asking = new AbortController();
  const own = asking;
  const progress = { beganAt: performance.now(), frames: 0, fault: $("fault").value };
  const ticks = setInterval(showWaiting, TICK_MS, progress);
  $("answer").hidden = $("stop").disabled = false;
  $("answer-text").replaceChildren();
  showWaiting(progress);
  showNewest();
  $("answer").scrollIntoView({ block: "nearest" });
  const verdict = await ask(own.signal, progress).catch(() => broken(own.signal, progress));
  clearInterval(ticks);
  own.abort(); // what follows an error is not read
  if (asking !== own) return;
  if (document.activeElement === $("stop")) $("submit").focus();
  $("stop").disabled = true;
  tell($("verdict"), ...verdict);
  refreshAll();
};

$("stop").onclick = () => asking.abort();
$("prompt").addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) $("ask").requestSubmit();
});

function suggestModel() {
  $("model").value = PROVIDERS[$("provider").value].model;
}

addOptions($("provider"), Object.keys(PROVIDERS));
suggestModel();
$("provider").onchange = suggestModel;

$("fault").onchange = () => {
  const { effect = "", options = "" } = faults[$("fault").value] ?? {};
  $("fault").title = effect;
  $("fault-options").value = options;
  $("fault-options").hidden = !options;
};

onNews("choices", (choices) => {
  faults = choices.faults;
  addOptions($("fault"), Object.keys(faults));
});
onNews("overview", ({ needs_key }) => {
  $("key").hidden = !needs_key;
});
