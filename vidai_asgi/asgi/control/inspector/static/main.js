// The page as a whole: which list and which details are shown.

import "./ask.js";
import "./call.js";
import "./calls.js";
import "./rule-form.js";
import "./rules.js";
import "./scope.js";
import { $, useTabs } from "./dom.js";
import { go, place, watch } from "./place.js";

const showTab = useTabs($("tabs"), (tab) => go({ tab }));
const isNarrow = matchMedia("(max-width: 899px)");
const openPane = () => $("pane").querySelector(":scope > :not([hidden], .empty)");

watch(["tab", "call", "rule", "adding"], () => {
  const onRules = place.tab === "rules";
  showTab(place.tab);
  $("rule-actions").hidden = !onRules;
  $("call").hidden = onRules || !place.call;
  $("rule").hidden = !onRules || !(place.rule || place.adding);
  $("nothing-open").hidden = !!openPane();
  $("invitation").textContent = onRules
    ? "Choose a rule, or add one."
    : "Choose a call to read it.";
  document.body.classList.toggle("has-details", !!openPane());
  $("pane").scrollTop = 0;
  if (isNarrow.matches && openPane()) {
    // the details have taken the list's place
    scrollTo(0, 0);
    openPane().querySelector("h2").focus({ preventScroll: true });
  }
});

function backToTheList() {
  const panel = $(place.tab === "rules" ? "rules-panel" : "calls-panel");
  const opener =
    panel.querySelector(".current .opener") ?? $("tabs").querySelector("[aria-selected=true]");
  go(place.tab === "rules" ? { rule: "", adding: "" } : { call: "", since: "" });
  opener.focus();
}

for (const button of document.querySelectorAll(".back")) button.onclick = backToTheList;
$("call").addEventListener("keydown", ({ key }) => {
  if (key === "Escape") backToTheList();
});
