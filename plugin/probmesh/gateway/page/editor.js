// The strategy's box: checks it while it is typed, marks an error in place, and completes headings.

import { Refusal, byId, debounced, element, latest, paragraphs } from "./common.js";

const box = byId("strategy");
const backdrop = byId("backdrop");
const list = byId("completions");
const askCheck = latest("check");
const askCompletions = latest("complete");
const BEFORE_A_NAME = /^.*(?:^\s*#?\d+[.)]?\s|\b(?:and|or|not|exp)\s|[/([\]"*.])\s*/is;
const SHORTEST_PREFIX = 3;

let marked = null;
let prefixStart = 0;

export const written = () => ({ strategy: box.value, ignore_unknown: byId("ignore-unknown").checked });

// Whether the strategy can run.
export async function check() {
  checkSoon.cancel();
  if (!box.value.trim()) {
    askCheck.cancel();
    return show(null, []);
  }
  try {
    const { read, warnings } = await askCheck(written());
    show(null, [...paragraphs([`Read as ${read}.`], "hint"), ...paragraphs(warnings, "warning")]);
    return true;
  } catch (error) {
    if (!(error instanceof Refusal && error.details.problem)) throw error;
    return show(error.details.span, [explanation(error.details)]);
  }
}

export function goToError() {
  box.focus();
  if (!marked) return;
  box.setSelectionRange(...marked);
  box.scrollTop = backdrop.querySelector("mark").offsetTop - box.clientHeight / 2;
}

function explanation({ problem, line, span, suggestions, advice, is_unknown_name }) {
  const mend = (name) => {
    replace(...span, name);
    check();
  };
  const choices = suggestions.map((name) =>
    span && is_unknown_name ? element("button", { onclick: () => mend(name) }, name) : `${name}; `,
  );
  const place = line && element("button", { className: "link", onclick: goToError }, `Line ${line}`);
  return element(
    "div",
    { className: "error" },
    element("p", {}, place, `${problem}.`),
    choices.length && element("p", {}, "Did you mean: ", choices),
    advice && element("p", {}, advice),
  );
}

function show(span, messages) {
  marked = span;
  box.ariaInvalid = String(messages.some((message) => message.className === "error"));
  byId("check").replaceChildren(...messages);
  mirror(span ?? [0, 0], span ? "mark" : "span");
  return false;
}

function mirror([start, end], tag) {
  const part = element(tag, {}, box.value.slice(start, end));
  backdrop.replaceChildren(box.value.slice(0, start), part, `${box.value.slice(end)}\n`);
  backdrop.scrollTop = box.scrollTop;
  return part;
}

// Unlike setting the value, this keeps the box's undo history.
function replace(start, end, text) {
  box.focus();
  box.setSelectionRange(start, end);
  document.execCommand("insertText", false, text);
}

async function complete() {
  const line = box.value.slice(0, box.selectionStart).split("\n").at(-1).slice(-200);
  const prefix = line.replace(BEFORE_A_NAME, "");
  if (prefix.length < SHORTEST_PREFIX) return closeList();
  prefixStart = box.selectionStart - prefix.length;
  const names = await askCompletions({ prefix });
  list.replaceChildren(
    ...names.map((name, place) => element("li", { id: `completion-${place}`, role: "option" }, name)),
  );
  box.removeAttribute("aria-activedescendant");
  list.hidden = !names.length;
  const { offsetTop, offsetLeft, offsetHeight } = mirror([prefixStart, prefixStart + 1], "span");
  list.style.top = `${offsetTop + offsetHeight - box.scrollTop + 4}px`;
  list.style.left = `${Math.max(0, Math.min(offsetLeft - 10, box.clientWidth - list.offsetWidth))}px`;
  if (marked) mirror(marked, "mark");
}

function closeList() {
  askCompletions.cancel();
  list.hidden = true;
  box.removeAttribute("aria-activedescendant");
}

function accept(name) {
  const [before, after] = [box.value.slice(0, prefixStart), box.value.slice(box.selectionStart)];
  const start = prefixStart - before.endsWith('"');
  const isPubMed = /\[(?:mh|mesh|majr|tiab|tw|ti|pt|title|all)\b/i.test(box.value);
  const ending = /^[/[]/.test(after) ? "" : isPubMed ? "[mh]" : "/";
  const needsQuotes = isPubMed || /[^\w ,'-]|\b(?:and|or|not)\b/i.test(name);
  replace(start, box.selectionStart, (needsQuotes ? `"${name}"` : name) + ending);
  closeList();
}

function select(step) {
  const options = [...list.children];
  const current = options.findIndex((option) => option.ariaSelected === "true");
  const next = options.at((Math.max(current, step < 0 ? 0 : -1) + step) % options.length);
  options.forEach((option) => (option.ariaSelected = String(option === next)));
  box.setAttribute("aria-activedescendant", next.id);
}

const checkSoon = debounced(check, 400);

box.addEventListener("input", (event) => {
  sessionStorage.strategy = box.value;
  askCheck.cancel();
  marked = null;
  backdrop.replaceChildren();
  checkSoon();
  if (event.inputType === "deleteContentBackward" || event.data?.length === 1) complete();
  else closeList();
});

box.addEventListener("keydown", (event) => {
  const chosen = !list.hidden && list.querySelector('[aria-selected="true"]');
  if (!list.hidden && ["ArrowDown", "ArrowUp"].includes(event.key)) select(event.key === "ArrowDown" ? 1 : -1);
  else if (chosen && ["Enter", "Tab"].includes(event.key) && !event.ctrlKey) accept(chosen.textContent);
  else return void (/^(?:Escape|Enter|Arrow|Home|End)/.test(event.key) && closeList());
  event.preventDefault();
});

list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target.role === "option") accept(event.target.textContent);
});
box.addEventListener("blur", closeList);
box.addEventListener("click", closeList);
box.addEventListener("scroll", () => (backdrop.scrollTop = box.scrollTop));
byId("ignore-unknown").addEventListener("change", check);

box.value ||= sessionStorage.strategy ?? "";
check();
