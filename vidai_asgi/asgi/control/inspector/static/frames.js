// A call's frames: a chart of when they were written, and a row for each.

import { $, count, draw, drawRows, duration, el, longText, number, useArrows } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const LONGEST_FRAME = 20_000;
const IN_A_ROW = 200;

export function drawFrames(call) {
  const frames = call.frames.map((frame, at) => ({
    ...frame,
    number: at + 1,
    gap: at ? frame.at_ms - call.frames[at - 1].at_ms : null,
  }));
  const notes = [...call.frames_left_out];
  if (!frames.length)
    notes.push(
      call.status === "pending" ? "Nothing has been written yet." : "No frame was recorded.",
    );
  else if (!call.has_bodies)
    notes.push("Bodies were not being kept, so these frames have no text.");
  draw($("frames-left-out"), notes, () => notes.map((note) => el("p", note)));
  $("frame-table").hidden = !frames.length;
  const times = frames.map((frame) => frame.at_ms);
  draw($("timeline"), [times, call.duration_ms], () => frames.length > 0 && timeline(frames, call));
  drawRows(
    $("frames"),
    frames,
    (frame) => frame.number,
    (frame, row) => {
      if (!row.cells.length) row.append(...cells(frame)); // a frame never changes
    },
  );
}

function cells(frame) {
  const figures = [
    String(frame.number),
    duration(frame.at_ms),
    frame.gap ? `+${duration(frame.gap)}` : "",
    number(frame.size),
  ];
  return [...figures.map((text) => el("td", text)), el("td", frame.text != null && content(frame))];
}

function content(frame) {
  const gist = frame.says ? el("q", frame.says.slice(0, IN_A_ROW)) : el("span.note", gistOf(frame));
  const details = el(
    "details",
    el(
      "summary.opener",
      frame.is_cut && el("span.badge.warn", "cut"),
      frame.is_unreadable && el("span.badge.warn", "not JSON"),
      frame.says && gist,
      frame.name && el("code", frame.name),
      !frame.says && gist,
    ),
  );
  details.addEventListener(
    "toggle",
    () =>
      details.append(
        ...[frame.data, frame.text]
          .filter(Boolean)
          .map((text) => longText("pre", text, LONGEST_FRAME)),
      ),
    { once: true },
  );
  return details;
}

/** For a frame in which the model says nothing: why it stops, or else the frame's own start. */
function gistOf({ data, text, name }) {
  const reason = /"(?:finish_?reason|stop_?reason|done_reason|message)": "((?:[^"\\]|\\.)+)"/i.exec(
    data ?? "",
  );
  return (reason?.[1] ?? (name ? "" : text.trim())).slice(0, IN_A_ROW);
}

useArrows($("frames"));

// The chart has two plots on one scale of time: the frames so far, and the gap before each.

function timeline(frames, call) {
  const end = Math.max(call.duration_ms ?? 0, frames.at(-1).at_ms, 1);
  const ticks = scaleTo(end),
    x = (ms) => (100 * ms) / ticks.at(-1);
  const later = frames.filter((frame) => frame.gap > 0);
  const longest = later.reduce((a, b) => (b.gap > a.gap ? b : a), later[0]);
  const rise = frames
    .map((frame) => `H${x(frame.at_ms)}V${100 - (100 * frame.number) / frames.length}`)
    .join("");
  const isCut = call.frame_count > frames.length;
  const line = `M0 100${rise}${isCut ? "" : `H${x(end)}`}`;
  const top = longest && scaleTo(longest.gap).at(-1);
  const dots = later
    .map((frame) => `M${x(frame.at_ms)} ${100 - (100 * frame.gap) / top}h0`)
    .join("");
  return [
    plot("Frames", number(frames.length), ticks, { area: `${line}V100Z`, line }),
    longest && plot("Gaps", duration(top), ticks, { dots }),
    el(
      "div.axis",
      ticks.map((ms) => placed(el("span", duration(ms)), x(ms))),
    ),
    el("figcaption.note", caption(frames, later, longest)),
  ];
}

/** Round steps from 0, the last of which is at least `most`. */
function scaleTo(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((size) => most / size <= 5);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
}

function plot(name, top, ticks, paths) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("preserveAspectRatio", "none");
  const grid = ticks.map((ms) => `M${(100 * ms) / ticks.at(-1)} 0V100`).join("");
  for (const [look, shape] of Object.entries({ grid, ...paths })) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("class", look);
    path.setAttribute("d", shape);
  }
  return el(
    "div.plot",
    { ariaHidden: true },
    el("div.scale", el("span", top), el("b", name), el("span", "0")),
    svg,
  );
}

function placed(node, percent) {
  node.style.left = `${percent}%`;
  return node;
}

function caption(frames, later, longest) {
  const first = `The first frame was written after ${duration(frames[0].at_ms)}.`;
  if (!longest)
    return frames.length > 1
      ? `${count(frames.length, "frame")} were written together, after ${duration(frames[0].at_ms)}.`
      : first;
  const median = later.map((frame) => frame.gap).sort((a, b) => a - b)[
    Math.floor((later.length - 1) / 2)
  ];
  return (
    `${first} The median gap is ${duration(median)}, and the longest ` +
    `${duration(longest.gap)}, before frame ${number(longest.number)}.`
  );
}
