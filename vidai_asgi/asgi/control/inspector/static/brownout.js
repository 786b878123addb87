// The banner that shows a scope's brownout to everyone, and ends it.

import { change, refreshAll } from "./api.js";
import { SETTINGS } from "./brownout-fields.js";
import { $, draw } from "./dom.js";
import { duration } from "./format.js";
import { watch } from "./place.js";
import { failed, onNews } from "./scope.js";

const exactly = new Intl.NumberFormat("en", { maximumSignificantDigits: 10 }).format;

/** Such as "latency 2 s · 4 at once, queue of 10 · 5% overloaded". */
function summary({ latency_ms, jitter, capacity, chaos, ...rates }) {
  return [
    latency_ms != null && `latency ${latencyText(latency_ms)}`,
    jitter != null && `jitter ±${exactly(jitter * 100)}%`,
    rates.tokens_per_second && `${exactly(rates.tokens_per_second)} tokens/s`,
    rates.prefill_tokens_per_second &&
      `prefill ${exactly(rates.prefill_tokens_per_second)} tokens/s`,
    capacity && capacityText(capacity),
    chaos && chaosText(chaos),
  ]
    .filter(Boolean)
    .join(" · ");
}

function latencyText(ms) {
  return ms.p50 ? `p50 ${duration(ms.p50)}, p99 ${duration(ms.p99)}` : duration(ms);
}

function capacityText({ concurrency, queue, slowdown }) {
  const waits = queue ? `queue of ${exactly(queue)}` : "no queue";
  const slows = slowdown > 1 ? `, ${exactly(slowdown)}× slower when full` : "";
  return `${exactly(concurrency)} at once, ${waits}${slows}`;
}

function chaosText({ drop_pct, malformed_pct, disconnect_pct, trickle_ms, faults }) {
  const chances = { dropped: drop_pct, malformed: malformed_pct, disconnected: disconnect_pct };
  const parts = Object.entries({ ...chances, ...faults })
    .filter(([, percent]) => percent)
    .map(([name, percent]) => `${exactly(percent)}% ${name}`);
  if (trickle_ms) parts.push(`trickle ${duration(trickle_ms)}`);
  return parts.join(", ") || "no chaos";
}

function show(text) {
  if (!text && document.activeElement === $("end-brownout")) $("open-brownout").focus();
  $("brownout").hidden = !text;
  draw($("brownout-summary"), text);
  draw($("brownout-news"), text && `Brownout: ${text}`);
}

onNews("overview", ({ brownout: { own, running, waiting } }) => {
  show(summary(own));
  draw($("brownout-load"), `This process: ${exactly(running)} running, ${exactly(waiting)} waiting`);
});
watch(["scope"], () => show(""));

$("end-brownout").onclick = () => {
  const body = JSON.stringify(Object.fromEntries(SETTINGS.map((key) => [key, null])));
  change("PATCH", "settings", { body }).then(refreshAll, failed);
};
