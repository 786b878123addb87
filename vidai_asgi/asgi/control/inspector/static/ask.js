// Sends a prompt to one of the mock's providers, and says how its stream ended.

import { headers, messageIn, MOCK_URL, refreshAll, refusal } from "./api.js";
import { showNewest } from "./calls.js";
import { $, addOptions, count, duration, el, tell } from "./dom.js";
import { PROVIDERS } from "./providers.js";
import { faultText } from "./rule-fields.js";
import { onNews } from "./scope.js";

const USUAL_ENDS = ["stop", "end_turn", "completed", "tool_calls", "tool_use"];
const TICK_MS = 250;

let asking = null;
let faults = [];

async function ask(signal, progress) {
  const provider = PROVIDERS[$("provider").value],
    model = $("model").value.trim(),
    key = $("key").value.trim();
  const response = await fetch(MOCK_URL + provider.path(model), {
    method: "POST",
    signal,
    headers: headers({
      "content-type": "application/json",
      "x-vidai-fault": faultText($("fault").value, $("fault-options").value),
      ...(provider.headers?.(key) ?? { authorization: key && `Bearer ${key}` }),
    }),
    body: JSON.stringify(provider.body(model, $("prompt").value)),
  });
  progress.heardAt = performance.now();
  if (!response.ok) return [`HTTP ${response.status}: ${await refusal(response)}`, "bad"];
  return read(provider, response.body, progress);
}

/** The verdict, and its tone. */
async function read(provider, body, progress) {
  let reason = "",
    refused = false;
  for await (const data of provider.events(body)) {
    progress.frames += 1;
    progress.heardAt = performance.now();
    if (data === "[DONE]") continue;
    const event = parsed(data);
    if (!event)
      return [`Broken: frame ${progress.frames} is not JSON. ${data.slice(0, 200)}`, "bad"];
    const { text, thought, finish, isRefusal, error } = provider.read(event);
    if (error) return [`An error in the stream: ${messageIn(error) ?? error}`, "bad"];
    say(thought, "thought");
    say(text, "said");
    reason = finish || reason;
    refused ||= isRefusal;
  }
  if (!reason)
    return [
      `Cut short: the stream ended after ${count(progress.frames, "frame")}, with no finish reason.`,
      "bad",
    ];
  const took = duration(performance.now() - progress.beganAt),
    isEmpty = !$("answer-text").textContent;
  const verdict = `${refused ? "Refused" : "Finished"} in ${took}${isEmpty ? ", with no text" : ""}. Reason: ${reason}.`;
  return [
    verdict,
    USUAL_ENDS.includes(reason.toLowerCase()) && !refused && !isEmpty ? "good" : "warn",
  ];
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

function broken(signal, { heardAt, frames }) {
  if (signal.aborted)
    return [
      heardAt ? `Stopped, after ${count(frames, "frame")}.` : "Stopped, before any response.",
      "warn",
    ];
  if (heardAt) return [`The connection was cut, after ${count(frames, "frame")}.`, "bad"];
  return ["The connection failed, with no response.", "bad"];
}

$("ask").onsubmit = async (event) => {
  event.preventDefault();
  asking?.abort();
  const own = (asking = new AbortController());
  const progress = { beganAt: performance.now(), heardAt: null, frames: 0 };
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
$("prompt").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("ask").requestSubmit();
};

addOptions($("provider"), Object.keys(PROVIDERS));
$("provider").onchange = () => {
  $("model").value = PROVIDERS[$("provider").value].model;
};
$("provider").onchange();

$("fault").onchange = () => {
  const fault = faults.find(({ name }) => name === $("fault").value);
  $("fault").title = fault?.effect ?? "";
  Object.assign($("fault-options"), { value: fault?.options ?? "", hidden: !fault?.options });
};

onNews("choices", (choices) => {
  faults = choices.faults;
  addOptions(
    $("fault"),
    faults.map((fault) => fault.name),
  );
});
onNews("overview", ({ needs_key }) => {
  $("key").hidden = !needs_key;
});
