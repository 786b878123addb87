// A call's frames: a chart of when they were written, and a row for each.

import { $, badge, disclosure, draw, drawRows, el, longText, useArrows } from "./dom.js";
import { duration, number } from "./format.js";

const SVG = "http://www.w3.org/2000/svg";
const LONGEST_FRAME = 20_000;
const LONGEST_GIST = 200;
const REASON = /"(?:finish_?reason|stop_?reason|done_reason|message)": "((?:[^"\\]|\\.)+)"/i;

export function drawFrames(call) {
  const frames = call.frames.map((frame, at) => ({
    ...frame,
    position: at + 1,
    gap: at ? frame.at_ms - call.frames[at - 1].at_ms : 0,
  }));
  const times = [frames.map((frame) => frame.at_ms), call.duration_ms];
  draw($("frames-left-out"), notesOn(call), (notes) => notes.map((note) => el("p", note)));
  draw($("timeline"), times, () => frames.length > 0 && timeline(frames, call));
  $("frame-table").hidden = !frames.length;
  drawRows($("frames"), frames, "position", drawRow);
}

function notesOn({ frames, frames_left_out, status, has_bodies }) {
  if (!frames.length) return [status === "pending" ? "None has been sent yet." : "None is kept."];
  const absence = "Bodies were not being kept, so these frames have no text.";
  return has_bodies ? frames_left_out : [...frames_left_out, absence];
}

/** A frame never changes, so its position is all that there is to compare. */
function drawRow(frame, cell) {
  const gap = frame.gap ? `+${duration(frame.gap)}` : "";
  const figures = [String(frame.position), duration(frame.at_ms), gap, number(frame.size)];
  figures.forEach((text, column) => draw(cell(column), text));
  draw(cell(4), frame.position, () => frame.text != null && content(frame));
}

function content({ says, name, data = "", text, is_cut, is_unreadable }) {
  const gist = says || REASON.exec(data)?.[1] || (name ? "" : text.trim());
  const summary = [
    is_cut && badge("cut", "warn"),
    is_unreadable && badge("not JSON", "warn"),
    gist && el(says ? "q" : "span", gist.slice(0, LONGEST_GIST)),
    name && el("code", name),
  ];
  const whole = () => [data, text].map((one) => one && longText("pre", one, LONGEST_FRAME));
  const details = disclosure(summary, whole);
  details.firstChild.className = "opener";
  return details;
}

useArrows($("frames"));

// The chart has two plots on one scale of time: the frames so far, and the gap before each.

function timeline(frames, call) {
  const end = Math.max(call.duration_ms ?? 0, frames.at(-1).at_ms, 1);
  const ticks = scaleTo(end);
  const x = (ms) => (100 * ms) / ticks.at(-1);
  const y = (value, top) => 100 - (100 * value) / top;
  const grid = ticks.map((ms) => `M${x(ms)} 0V100`).join("");
  const isCut = call.frame_count > frames.length;

  const steps = frames.map((frame) => `H${x(frame.at_ms)}V${y(frame.position, frames.length)}`);
  const line = `M0 100${steps.join("")}${isCut ? "" : `H${x(end)}`}`;
  const plots = [plot("Frames", number(frames.length), { grid, area: `${line}V100Z`, line })];

  const longest = frames.reduce((one, other) => (other.gap > one.gap ? other : one));
  if (longest.gap) {
    const top = scaleTo(longest.gap).at(-1);
    const dot = (frame) => (frame.gap ? `M${x(frame.at_ms)} ${y(frame.gap, top)}h0` : "");
    plots.push(plot("Gaps", duration(top), { grid, dots: frames.map(dot).join("") }));
  }
  const labels = ticks.map((ms) => placed(el("span", duration(ms)), x(ms)));
  return [plots, el("div.axis", labels), el("figcaption.note", caption(frames, longest, isCut))];
}

/** Round steps from 0, the last of which is at least `most`. */
function scaleTo(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((size) => most / size <= 5);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
}

function plot(name, top, paths) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("preserveAspectRatio", "none");
  for (const [look, shape] of Object.entries(paths)) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("class", look);
    path.setAttribute("d", shape);
  }
  const scale = el("div.scale", el("span", top), el("b", name), el("span", "0"));
  return el("div.plot", { ariaHidden: true }, scale, svg);
}

function placed(node, percent) {
  node.style.left = `${percent}%`;
  return node;
}

function caption(frames, longest, isCut) {
  const first = `The first frame was written after ${duration(frames[0].at_ms)}.`;
  if (frames.length === 1) return first;
  const those = isCut ? `In the ${number(frames.length)} that are kept, the` : "The";
  if (!longest.gap) return `${first} ${those} others went with it.`;
  const gaps = frames.slice(1).map((frame) => frame.gap);
  const median = gaps.sort((one, other) => one - other)[Math.floor((gaps.length - 1) / 2)];
  const worst = `${duration(longest.gap)}, before frame ${number(longest.position)}`;
  return `${first} ${those} median gap is ${duration(median)}, and the longest ${worst}.`;
}
