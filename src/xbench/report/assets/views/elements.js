// Building the page. Text always goes in as text nodes, never as markup.

import {distinctLabels, spaced} from "#logic/words.js";

export const MAX_CHOICES = 500; // in a menu
export const LISTED = 5; // of a long list, until all are asked for

/** @type {Record<string, string>} */
export const TONES = {
  ...{faster: "good", fixed: "good", ok: "good"},
  ...{slower: "bad", newly_failing: "bad", failing: "bad"},
  ...{unsure: "warn", not_run: "warn", unverified: "warn", warning: "warn", skipped: ""},
};

/** @param {Element} node @param {Content} content */
function append(node, content) {
  if (Array.isArray(content)) for (const part of content) append(node, part);
  else if (content instanceof Node) node.append(content);
  else if (content || content === 0) node.append(String(content));
}

/** @template {Element} E @param {E} node @param {string[]} classes @param {Attributes} attributes @param {Content} content */
function fill(node, classes, attributes, content) {
  if (classes.some(Boolean)) node.setAttribute("class", classes.join(" ").trim());
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(node, {[name]: value});
    else node.setAttribute(name, String(value));
  }
  append(node, content);
  return node;
}

/** el("p.muted", {title: "optional attributes"}, ...content) @param {string} selector @param {(Content | Attributes)[]} parts */
export function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const attributes = /** @type {Attributes} */ (parts[0]?.constructor === Object ? parts.shift() : {});
  return fill(document.createElement(tag), classes, attributes, /** @type {Content} */ (parts));
}

/** @param {string} selector @param {Attributes} attributes @param {Content[]} content */
export function svg(selector, attributes, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, content);
}

/** @param {Element} node @param {Content[]} content */
export function replace(node, ...content) {
  for (const plot of node.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
  node.replaceChildren();
  append(node, content);
}

/** @param {string} text */
export const badge = (text, tone = "") => el(`span.badge.${tone}`, text);

/** @param {string} status */
export const statusBadge = (status, text = spaced(status)) => badge(text, TONES[status] ?? "bad");

/** @param {string} name @param {string} title @param {Content} tools @param {Content[]} body */
export const card = (name, title, tools, ...body) =>
  el(`div.card.${name}`, el("div.bar", el("h2", title), tools), body);

/** Lines of source under a title. @param {Content} title @param {Content} lines */
export const listing = (title, lines, isOpen = true) =>
  el("details.file", isOpen ? {open: ""} : {}, el("summary", title), el("div.diff", el("div", lines)));

/** A long text as its first whole words, which open to all of it. Half a number would read as another number. @param {string} text */
export function folded(text, length = 110) {
  if (text.length <= length && !text.includes("\n")) return text;
  const line = text.split("\n")[0];
  const start = line.length <= length ? line : line.slice(0, length + 1).replace(/\s\S*$/, "");
  return el("details.folded", el("summary", `${start} …`), el("pre", text));
}

/** @param {string} name @param {string[]} options @param {number} chosen @param {(position: number) => void} onChange */
export function select(name, options, chosen, onChange) {
  const labels = distinctLabels(options, 36);
  const box = /** @type {HTMLSelectElement} */ (
    el(
      "select",
      {"aria-label": name, "data-name": name, onchange: () => onChange(box.selectedIndex)},
      options.map((text, index) => el("option", {title: text, value: text}, labels[index])),
    )
  );
  box.selectedIndex = chosen;
  return el("label", name, " ", box);
}
