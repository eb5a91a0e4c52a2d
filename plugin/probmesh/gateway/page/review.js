// Puts the most valuable question, and takes its answer from one key.

import { ask, byId, element, latest, probability, whileBusy } from "./common.js";

const panel = byId("review");
const reviewer = byId("reviewer");
const askQuestion = latest("question");
const answered = [];

let search;
let question = null;
let isBusy = false;

export async function startReview(newSearch) {
  search = newSearch;
  question = null;
  (reviewer.value ? panel : reviewer).focus({ preventScroll: true });
  show(await whileBusy(panel, askQuestion(search)));
}

function show(next) {
  question = next;
  byId("abstract").textContent = next?.abstract ?? "";
  byId("answered").textContent = answered.length ? `${answered.length} answered` : "";
  if (!next) return byId("question").replaceChildren("No answer could change this search any more.");
  const name = element("strong", {}, next.name.replace(/^\*/, ""));
  const asMajor = next.name.startsWith("*") ? " as a major topic" : "";
  byId("question").replaceChildren(
    element("h3", {}, next.title),
    element("p", { className: "ask" }, "Should this be indexed with ", name, `${asMajor}?`),
    element("p", { className: "hint" }, `${next.id} · the model gives it ${probability(next.probability)}`),
  );
}

// A key that is pressed before the next question shows would answer it unread, so it does nothing.
async function answer(verdict) {
  const isUndo = verdict === "undone";
  const subject = isUndo ? answered.at(-1) : question;
  if (isBusy || !subject || !byId("signature").reportValidity()) return;
  isBusy = true;
  try {
    await whileBusy(panel, ask("answer", { id: subject.id, term: subject.term, verdict, reviewer: reviewer.value }));
    question = null;
    if (isUndo) answered.pop();
    else answered.push(subject);
    show(isUndo ? subject : await whileBusy(panel, askQuestion(search)));
  } finally {
    isBusy = false;
    panel.dispatchEvent(new Event("answered"));
  }
}

panel.addEventListener("keydown", (event) => {
  if (event.target === reviewer || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = [...byId("verdicts").querySelectorAll("button")];
  const meant = buttons.find((button) => button.ariaKeyShortcuts === event.key.toLowerCase());
  if (meant) answer(meant.dataset.verdict);
});
byId("verdicts").addEventListener("click", (event) => {
  const verdict = event.target.closest("button")?.dataset.verdict;
  if (verdict) answer(verdict);
});
byId("signature").addEventListener("submit", (event) => {
  event.preventDefault();
  panel.focus({ preventScroll: true });
});
reviewer.addEventListener("input", () => (sessionStorage.reviewer = reviewer.value));
reviewer.value = sessionStorage.reviewer ?? "";
