// Hits with their reasons, the table of lines, and one citation's explanation.

import { ask, count, element, probability } from "./common.js";

const REASONS_SHOWN = 8;

const chip = (kind, text) => element("span", { className: `chip ${kind}` }, text);
const cell = (...children) => element("td", {}, ...children);
const textCell = (...children) => element("td", { className: "text" }, ...children);

export function hitItem(hit, search) {
  const title = hit.title || hit.original_title || "(no title)";
  const link = { href: `https://pubmed.ncbi.nlm.nih.gov/${hit.pmid}/`, target: "_blank", rel: "noreferrer" };
  const author = hit.authors[0] && hit.authors[0] + (hit.authors.length > 1 ? " et al." : "");
  const source = [author, hit.journal_abbreviation || hit.journal, hit.year, hit.origin].filter(Boolean);
  const identifier = /^\d+$/.test(hit.pmid) ? element("a", link, `PMID ${hit.pmid}`) : hit.id;
  const details = element("details", {}, element("summary", {}, "Abstract, and each line's probability"));
  const fill = async () => {
    const explanation = await ask("explain", { ...search, id: hit.id });
    details.append(element("p", {}, hit.abstract), explanationTable(explanation));
  };
  details.addEventListener("toggle", fill, { once: true });
  const bar = element("progress", { value: hit.probability, ariaHidden: "true" });
  return element(
    "li",
    {},
    element("div", { className: "score", title: "Probability" }, probability(hit.probability), bar),
    element(
      "div",
      {},
      element("h3", {}, title),
      element("p", { className: "hint" }, identifier, ` · ${source.join(" · ")}`),
      element("div", { className: "chips" }, chips(hit)),
      details,
    ),
  );
}

function chips({ reasons, retracted, binary }) {
  const [against, others] = [true, false].map((side) => reasons.filter((reason) => reason.against === side));
  const shown = [...others.slice(0, REASONS_SHOWN), ...against.slice(0, REASONS_SHOWN / 2)];
  return [
    retracted && chip("retracted", "Retracted"),
    ...shown.map(reasonChip),
    shown.length < reasons.length && chip("words", `${reasons.length - shown.length} more`),
    !reasons.length && chip("words", "Nothing excludes it"),
    !binary && chip("extra", "Binary search misses it"),
  ];
}

function reasonChip({ label, probability: chance, against, reviewed }) {
  const value = chance === null ? "" : ` ${reviewed && chance === 1 ? "(reviewed)" : probability(chance)}`;
  return chip(against ? "against" : chance === null ? "words" : "", `${against ? "Against: " : ""}${label}${value}`);
}

export function explanationTable({ lines, outcome }) {
  const rows = lines.map(({ number, text, verdict, terms }) => {
    const had = terms.map((term) => element("small", {}, `has ${term.reading}: ${probability(term.probability)}`));
    return element("tr", {}, cell(String(number)), textCell(text, had), cell(probability(verdict.probability)));
  });
  return element("div", {}, element("p", {}, outcome), element("table", {}, element("tbody", {}, rows)));
}

export function lineRow({ number, text, reading, weak, hits }) {
  const remarks = [
    reading && element("small", {}, `read as ${reading}`),
    ...weak.map((remark) => element("small", { className: "weak" }, `⚠ ${remark}`)),
  ];
  const counts = [hits.binary, hits.expected, hits.citations].map((own) => cell(count(own)));
  return element("tr", {}, cell(String(number)), textCell(text, remarks), counts);
}
