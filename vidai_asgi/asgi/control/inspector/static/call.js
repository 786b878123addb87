// One call: its heading, its three views, and what can be made of it.

import { change, get, MOCK_URL, poll } from "./api.js";
import { drawConversation } from "./conversation.js";
import { $, badge, draw, el, enable, holdsSelection, longText, tell, useTabs } from "./dom.js";
import { number, outcome, routeOf } from "./format.js";
import { drawFrames } from "./frames.js";
import { go, place, watch } from "./place.js";
import { openSavedRule } from "./rule-form.js";
import { onNews } from "./scope.js";

const LONGEST_JSON = 50_000;

let call = null;
/** Whether the mock may have news of it: it is not loaded, is open, or its scope seems reset. */
let mayChange = false;
let isGone = false;

const identity = () => ({ index: place.call, since: place.since || call?.since });
const showView = useTabs($("views"), (view) => go({ view }));

async function load(signal) {
  if (!mayChange || isGone) return;
  const fresh = await get("inspector/call", { ...identity(), base_url: MOCK_URL }, signal);
  if (!call) tell($("call-note"), "");
  call = fresh;
  mayChange = call.status === "pending";
  show();
}

function showProblem({ message, status }) {
  isGone = status === 404;
  if (status !== 401 && (isGone || !call)) tell($("call-note"), message, "warn");
}

function show() {
  const facts = [routeOf(call), call.provider, call.model, call.stream && "streamed"];
  $("call-content").hidden = $("call-actions").hidden = false;
  draw($("title"), [`Call ${call.index} `, outcome(call)], ([name, end]) => [name, badge(...end)]);
  draw($("subtitle"), facts.filter(Boolean), (all) => all.map((fact) => el("bdi", fact)));
  draw($("frame-count"), number(Math.max(call.frame_count, call.frames.length)));
  drawConversation(call);
  drawFrames(call);
  drawJson();
}

function drawJson() {
  const code = (text) => text && longText("pre", text, LONGEST_JSON);
  const note = (text) => text && el("p.note", text);
  const absence = call.has_bodies ? "It has no body." : "Its body was not kept.";
  const notes = call.request_json || call.left_out.length ? call.left_out : [absence];
  draw($("request-json"), [notes, call.request_json], ([all, json]) => [all.map(note), code(json)]);
  draw($("curl"), call.curl, (curl) => [code(curl.command), note(curl.note)]);
  draw($("record-json"), call.record_json, code);
}

const refresh = poll(load, showProblem);

watch(["scope", "call", "since"], () => {
  call = null;
  isGone = false;
  mayChange = Boolean(place.call);
  if (holdsSelection($("call"))) getSelection().removeAllRanges();
  $("call-content").hidden = $("call-actions").hidden = true;
  $("frames").replaceChildren();
  draw($("title"), `Call ${place.call}`);
  draw($("subtitle"), "");
  tell($("call-note"), "");
  refresh();
});
watch(["view"], () => showView(place.view));

onNews("overview", ({ since }) => {
  if (call && since !== call.since) mayChange = true;
});

$("make-rule").onclick = async () => {
  enable($("make-rule"), false);
  try {
    const saved = await change("POST", "inspector/call/rule", { query: identity() });
    openSavedRule(saved, "Added, ahead of the other rules. You can change it here.");
  } catch (error) {
    tell($("call-note"), error.message, "warn");
  }
  enable($("make-rule"), true);
};

$("copy-curl").onclick = () => {
  const { command, note } = call.curl;
  if (!command) tell($("call-note"), `It cannot be copied. ${note}`, "warn");
  else if (copied(command)) tell($("call-note"), `Copied. ${note}`, "good");
  else tell($("call-note"), "The browser would not copy it. The command is under JSON.", "warn");
};

/** A page that is served over plain HTTP has no navigator.clipboard, and this works everywhere. */
function copied(text) {
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  const isDone = document.execCommand("copy");
  document.oncopy = null;
  return isDone;
}
