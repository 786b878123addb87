// The page as a whole: which list and which details are shown.

import "./ask.js";
import "./brownout-form.js";
import "./brownout.js";
import "./call.js";
import "./calls.js";
import "./rule-form.js";
import "./rules.js";
import "./scope.js";
import { $, useTabs } from "./dom.js";
import { go, place, watch } from "./place.js";

const showTab = useTabs($("tabs"), (tab) => go({ tab }));
const openPane = () => $("pane").querySelector(":scope > :not([hidden], .empty)");

/** What opened the details, and gets the focus back when they close. */
let opener = null;

watch(["tab", "call", "rule", "adding"], () => {
  const onRules = place.tab === "rules";
  const wasOpen = Boolean(openPane());
  const focused = document.activeElement;
  showTab(place.tab);
  $("rule-actions").hidden = !onRules;
  $("call").hidden = onRules || !place.call;
  $("rule").hidden = !onRules || !(place.rule || place.adding);
  $("nothing-open").hidden = Boolean(openPane());
  $("invitation").textContent = onRules ? "Choose a rule, or add one." : "Choose a call to read.";
  document.body.classList.toggle("has-details", Boolean(openPane()));
  $("pane").scrollTop = 0;
  if (openPane()) enterDetails(onRules);
  else if (wasOpen && (focused === document.body || $("pane").contains(focused))) leaveDetails();
});

function enterDetails(onRules) {
  opener = $(onRules ? "rules" : "calls").querySelector(".current .opener");
  if ($("lists").checkVisibility()) return;
  scrollTo(0, 0); // the details have taken the list's place
  openPane().querySelector("h2").focus({ preventScroll: true });
}

function leaveDetails() {
  const tab = $("tabs").querySelector("[aria-selected=true]");
  (opener?.checkVisibility() ? opener : tab).focus();
}

function close() {
  go(place.tab === "rules" ? { rule: "", adding: "" } : { call: "", since: "" });
}

for (const button of document.querySelectorAll(".back")) button.onclick = close;
$("call").addEventListener("keydown", ({ key }) => {
  if (key === "Escape") close();
});
