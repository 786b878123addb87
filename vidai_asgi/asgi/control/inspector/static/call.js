// One call: its heading, its three views, and what can be made of it.

import { change, get, MOCK_URL, poll } from "./api.js";
import { statusBadge } from "./calls.js";
import { drawConversation } from "./conversation.js";
import { $, draw, el, holdsSelection, longText, number, tell, useTabs } from "./dom.js";
import { drawFrames } from "./frames.js";
import { go, place, watch } from "./place.js";
import { openSavedRule } from "./rule-form.js";
import { onNews } from "./scope.js";

const LONGEST_JSON = 50_000;

let call = null;
let isGone = false;

const identity = () => ({ index: place.call, since: place.since || 0 });
const showView = useTabs($("views"), (view) => go({ view }));

async function load(signal) {
  if (!place.call || isGone || (call && call.status !== "pending")) return;
  const isFirst = !call;
  call = await get("inspector/call", { ...identity(), base_url: MOCK_URL }, signal);
  if (isFirst) tell($("call-note"), "");
  show();
}

function showProblem({ message, status }) {
  isGone = status === 404;
  if (status !== 401 && (isGone || !call)) tell($("call-note"), message, "warn");
}

function show() {
  $("call-content").hidden = $("call-actions").hidden = false;
  draw($("title"), [call.index, call.status, call.http_status], () => [
    `Call ${call.index} `,
    statusBadge(call),
  ]);
  const route = call.path ? `${call.method ?? ""} ${call.path}` : "generate()";
  draw(
    $("subtitle"),
    [route, call.provider, call.model, call.stream && "streamed"].filter(Boolean).join(" · "),
  );
  draw($("frame-count"), number(Math.max(call.frame_count, call.frames.length)));
  drawConversation(call);
  drawFrames(call);
  drawJson();
}

function drawJson() {
  const code = (text) => text && longText("pre", text, LONGEST_JSON);
  const absence = call.has_bodies ? "It has no body." : "Its body was not kept.";
  draw($("request-json"), [call.request_json, call.left_out, absence], ([json, leftOut]) => [
    leftOut.map((sentence) => el("p.note", sentence)),
    code(json) || (!leftOut.length && el("p.note", absence)),
  ]);
  draw($("curl"), call.curl, ({ command, note }) => [code(command), note && el("p.note", note)]);
  draw($("record-json"), call.record_json, code);
}

const refresh = poll(load, showProblem);

watch(["scope", "call", "since"], () => {
  call = null;
  isGone = false;
  if (holdsSelection($("call"))) getSelection().removeAllRanges();
  $("call-content").hidden = $("call-actions").hidden = true;
  $("frames").replaceChildren();
  draw($("title"), `Call ${place.call}`);
  draw($("subtitle"), "");
  tell($("call-note"), "");
  refresh();
});
onNews("overview", ({ since }) => {
  const wasReset = call && !isGone && String(since) !== place.since;
  if (wasReset)
    showProblem({ message: "Its scope has been reset since, or the mock restarted.", status: 404 });
});
watch(["view"], () => showView(place.view));

$("make-rule").onclick = async () => {
  try {
    const saved = await change("POST", "inspector/call/rule", { query: identity() });
    openSavedRule(saved, "Added, ahead of the other rules. Change its reply here.");
  } catch (error) {
    tell($("call-note"), error.message, "warn");
  }
};

$("copy-curl").onclick = () => {
  const { command, note } = call.curl;
  if (!command) return tell($("call-note"), `It cannot be copied. ${note}`, "warn");
  // A page that is served over plain HTTP has no navigator.clipboard, and this works everywhere.
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", command);
    event.preventDefault();
  };
  const isCopied = document.execCommand("copy");
  document.oncopy = null;
  if (isCopied) tell($("call-note"), `Copied. ${note}`, "good");
  else tell($("call-note"), "The browser would not copy it. The command is under JSON.", "warn");
};
