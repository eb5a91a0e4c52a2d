// Expected recall against the citations to read. The cut is chosen on it, or with its slider.

import { byId, count } from "./common.js";

const svg = byId("plot");
const slider = byId("cut");
const [LEFT, RIGHT, TOP, BOTTOM] = [72, 690, 10, 150];

let points = [];

// The last point keeps every hit, which is no cut at all.
export const cut = () => (slider.valueAsNumber < points.length - 1 ? points[slider.value].cut : null);

export function plot(newPoints, keptCut = null) {
  points = newPoints;
  byId("chart").hidden = !points.length;
  slider.max = Math.max(points.length - 1, 0);
  slider.value = keptCut ? Math.max(points.findLastIndex((point) => point.cut >= keptCut), 0) : slider.max;
  if (points.length) draw();
}

// A square root gives room to the first hits, where the curve is steep.
const x = (citations) => LEFT + (RIGHT - LEFT) * Math.sqrt(citations / points.at(-1).citations);
const y = (recall) => BOTTOM - (BOTTOM - TOP) * recall;

function shape(tag, attributes, text = "") {
  const made = document.createElementNS(svg.namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.textContent = text;
  return made;
}

function ticks() {
  const total = points.at(-1).citations;
  const kept = [total];
  for (let power = 10 ** Math.floor(Math.log10(total)); power >= 1; power /= 10) {
    for (const tick of [5 * power, 2 * power, power]) if (x(kept.at(-1)) - x(tick) > 55) kept.push(tick);
  }
  return kept;
}

function draw() {
  const chosen = points[slider.value];
  const path = (some) => `M${x(0)},${y(0)}${some.map((p) => `L${x(p.citations)},${y(p.recall)}`).join("")}`;
  const [atX, atY] = [x(chosen.citations), y(chosen.recall)];
  svg.replaceChildren(
    shape("path", { class: "kept", d: `${path(points.slice(0, slider.valueAsNumber + 1))}V${y(0)}Z` }),
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((recall) => [
      shape("path", { class: "grid", d: `M${LEFT},${y(recall)}H${RIGHT}` }),
      shape("text", { x: LEFT - 6, y: y(recall) + 4, "text-anchor": "end" }, `${recall * 100}%`),
    ]),
    ...ticks().map((tick) => shape("text", { x: x(tick), y: BOTTOM + 16, "text-anchor": "middle" }, count(tick))),
    shape("text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 35, "text-anchor": "middle" }, "citations to read"),
    shape("text", { transform: `translate(12 ${y(0.5)}) rotate(-90)`, "text-anchor": "middle" }, "expected recall"),
    shape("path", { class: "curve", d: path(points) }),
    shape("path", { class: "marker", d: `M${atX},${y(0)}V${atY}` }),
    shape("circle", { class: "marker", cx: atX, cy: atY, r: 4.5 }),
  );
  const where = cut() ? `At ${cut().toPrecision(2)}` : "None";
  const text = `${where}: read ${count(chosen.citations)}, for about ${Math.floor(chosen.recall * 100)}% of the matches`;
  byId("cut-text").value = slider.ariaValueText = text;
}

function point(event) {
  if (event.buttons !== 1) return;
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse()).x;
  const distances = points.map((own) => Math.abs(x(own.citations) - at));
  slider.value = distances.indexOf(Math.min(...distances));
  slider.dispatchEvent(new Event("input"));
}

slider.addEventListener("input", draw);
svg.addEventListener("pointerdown", point);
svg.addEventListener("pointermove", point);
