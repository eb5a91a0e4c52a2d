// Elements and requests. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);
export const count = (number) => Math.round(number).toLocaleString("en");

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export const paragraphs = (texts, className = "") => texts.map((text) => element("p", { className }, text));

// Rounding must not make a hit look impossible or certain.
export function probability(value) {
  if (value > 0 && value < 0.005) return "<0.01";
  return (value < 1 ? Math.min(value, 0.99) : 1).toFixed(2);
}

export class Refusal extends Error {
  constructor(details) {
    super(details.reason);
    this.details = details;
  }
}

export async function request(route, body, signal) {
  const index = new URLSearchParams(location.search).get("index") ?? "";
  const response = await fetch(`${location.origin}${location.pathname.replace(/[^/]*$/, "")}api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ index, ...body }, (_, value) => value?.toWellFormed?.() ?? value),
    signal,
  });
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

export const ask = async (route, body, signal) => (await request(route, body, signal)).json();

// Asks one route again and again. A new question cancels the last, so that a slow answer never shows late.
export function latest(route) {
  let controller;
  const asker = (body) => {
    controller?.abort();
    controller = new AbortController();
    return ask(route, body, controller.signal);
  };
  return Object.assign(asker, { cancel: () => controller?.abort() });
}

export function debounced(action, milliseconds) {
  let timer;
  const later = () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
  return Object.assign(later, { cancel: () => clearTimeout(timer) });
}

export async function whileBusy(region, work) {
  region.ariaBusy = "true";
  try {
    return await work;
  } finally {
    region.ariaBusy = "false";
  }
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name === "AbortError") return;
  const isOurs = event.reason instanceof Refusal;
  byId("failure").textContent = isOurs ? event.reason.message : `The gateway did not answer: ${event.reason.message}`;
});
