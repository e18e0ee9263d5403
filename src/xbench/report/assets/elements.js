// Building the page. Text always goes in as text nodes, never as markup.

const TONES = {faster: "good", fixed: "good", slower: "bad", newly_failing: "bad", failing: "bad", unsure: "warn"};
const natural = new Intl.Collator("en", {numeric: true}).compare;

function fill(node, classes, attributes, children) {
  if (classes.length) node.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

// el("p.muted", {title: "optional attributes"}, ...children). False, null and "" are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return fill(document.createElement(tag), classes, attributes, children);
}

function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

function replace(node, ...children) {
  for (const plot of node.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
  node.replaceChildren();
  return fill(node, [], {}, children);
}

const badge = (text, tone) => el(`span.badge${tone ? "." + tone : ""}`, text);
const card = (name, title, tools, ...body) => el(`div.card.${name}`, el("div.bar", el("h2", title), tools), body);

const isNumber = text => text.trim() !== "" && Number.isFinite(+text);
const byValue = (a, b) => (isNumber(a) && isNumber(b) ? a - b : natural(a, b));

// Short forms of some texts, as distinct as the texts are. Each keeps its start, and the place where it parts from
// the text that is most like it.
function distinctLabels(texts, length) {
  const sorted = [...new Set(texts)].sort();
  function shared(one, other = "") {
    let count = 0;
    while (count < one.length && one[count] === other[count]) count++;
    return count;
  }
  function shorten(text, index, room) {
    if (text.length <= room) return text;
    const parting = Math.max(shared(text, sorted[index - 1]), shared(text, sorted[index + 1]));
    if (parting < room - 4) return `${text.slice(0, room - 1)}…`;
    const head = Math.floor(room / 3),
      tail = room - head - 1,
      from = Math.max(head, Math.min(parting - (tail >> 1), text.length - tail));
    return `${text.slice(0, head)}…${text.slice(from, from + tail)}${from + tail < text.length ? "…" : ""}`;
  }
  for (let room = length; ; room += 8) {
    const labels = new Map(sorted.map((text, index) => [text, shorten(text, index, room)]));
    if (new Set(labels.values()).size === sorted.length) return texts.map(text => labels.get(text));
  }
}

// A long text as its first whole words, which open to all of it. Half a number would read as another number.
function folded(text, length = 110) {
  if (text.length <= length && !text.includes("\n")) return text;
  const line = text.split("\n")[0];
  const start = line.length <= length ? line : line.slice(0, length + 1).replace(/\s\S*$/, "");
  return el("details.folded", el("summary", `${start} …`), el("pre", text));
}

// `options` are texts; `onChange` gets the chosen one's position.
function select(name, options, chosen, onChange) {
  const box = el(
    "select",
    {"aria-label": name, "data-name": name, onchange: () => onChange(box.selectedIndex)},
    distinctLabels(options, 36).map((text, index) =>
      el("option", {title: options[index], value: options[index]}, text),
    ),
  );
  box.selectedIndex = chosen;
  return el("label", name, " ", box);
}
