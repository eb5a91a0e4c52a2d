// Runs a search, and keeps the parts of the page in step with it.

import { ask, byId, debounced, element, latest, paragraphs, request, whileBusy } from "./common.js";
import { check, goToError, written } from "./editor.js";
import { cut, plot } from "./plot.js";
import { explanationTable, hitItem, lineRow } from "./results.js";
import { startReview } from "./review.js";

const [askHits, askCurve, askLines] = ["hits", "curve", "lines"].map(latest);
const EXTENSIONS = { pmids: "txt", record: "md" };

let search = null;

async function run() {
  byId("failure").textContent = "";
  const asked = written();
  if (!(await check())) return goToError();
  search = asked;
  plot([]);
  // Nothing of the last search may stay beside this one, should a request fail.
  ["hits", "summary", "notes", "lines", "known-outcome"].forEach((id) => byId(id).replaceChildren());
  byId("summary").append("Searching…");
  byId("welcome").hidden = byId("stale").hidden = true;
  byId("outcome").hidden = byId("history").hidden = false;
  showTab("results");
  await refresh();
}

async function refresh() {
  await showCurve();
  await Promise.all([showHits(), showLines()]);
}

async function showCurve() {
  const { points, notes } = await askCurve(search);
  plot(points, cut());
  byId("notes").replaceChildren(...paragraphs(notes, "warning"));
}

async function showHits(skip = 0) {
  const list = byId("hits");
  const { hits, total, summary } = await whileBusy(list, askHits({ ...search, cut: cut(), skip }));
  const items = hits.map((hit) => hitItem(hit, search));
  list.replaceChildren(...[...list.children].slice(0, skip), ...items);
  byId("summary").replaceChildren(...paragraphs(summary));
  byId("more").hidden = list.children.length >= total;
  if (skip) items[0]?.querySelector("a, summary").focus();
}

async function showLines() {
  const lines = await whileBusy(byId("history"), askLines(search));
  byId("lines").replaceChildren(...lines.map(lineRow));
}

function showTab(name) {
  for (const own of ["results", "review"]) {
    byId(own).hidden = own !== name;
    byId(`${own}-tab`).ariaSelected = String(own === name);
  }
  if (name === "review") startReview(search);
}

async function download() {
  const form = byId("form").value;
  const fetching = request("export", { ...search, cut: cut(), form }).then((response) => response.blob());
  const href = URL.createObjectURL(await whileBusy(byId("export"), fetching));
  element("a", { href, download: `probmesh.${EXTENSIONS[form] ?? form}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function checkKnown() {
  const outcome = byId("known-outcome");
  try {
    const explanation = await whileBusy(outcome, ask("explain", { ...search, id: byId("known").value }));
    outcome.replaceChildren(element("h3", {}, explanation.title), explanationTable(explanation));
  } catch (error) {
    outcome.replaceChildren(...paragraphs([error.message], "error"));
  }
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit("export", download);
onSubmit("lookup", checkKnown);
byId("search").addEventListener("click", run);
byId("more").addEventListener("click", () => showHits(byId("hits").children.length));
byId("cut").addEventListener("input", debounced(showHits, 150));
byId("review").addEventListener("answered", debounced(refresh, 300));
byId("results-tab").addEventListener("click", () => showTab("results"));
byId("review-tab").addEventListener("click", () => showTab("review"));
byId("left").addEventListener("input", () => {
  byId("stale").hidden = JSON.stringify(written()) === JSON.stringify(search);
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
});

ask("about", {}).then(({ about }) => (byId("about").textContent = about));
