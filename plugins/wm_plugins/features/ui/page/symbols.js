// A symbol's neighbourhood: what uses it on the left, and what it uses on the right.

import { ask, linkTo, searchable } from "./asking.js";
import { badge, details, empty, h, heading, prose, svg } from "./elements.js";

const BOX = { width: 270, height: 40 };
const ROW = 48;
const WIDTH = 1120;
const TOP = 32;
const NOTES = {
  rules: "Rules for this file",
  fixes: "Fixes guarded in it",
  facts: "Facts about this file",
  partners: "Files that change with it",
};

function link({ name, path, line, kind }) {
  return kind !== "file" && linkTo("symbols", { name, path, line });
}

function shortened(text, length) {
  return text.length > length ? `…${text.slice(1 - length)}` : text;
}

/** A long name loses its owner before its own letters. */
function label({ name, kind }) {
  const own = name.split(".").pop();
  return shortened(name.length > 32 && kind !== "file" ? own : name, 32);
}

function box(node, x, y, role) {
  const place = `${node.path}:${node.line}`;
  const href = role !== "centre" && link(node);
  return svg(
    href ? "a" : "g",
    { href, class: `node ${role}` },
    svg("title", {}, `${node.kind} ${node.name}, ${place}`),
    svg("rect", { x, y: y - BOX.height / 2, ...BOX, rx: 8 }),
    svg("text", { x: x + 12, y: y - 3, class: "name" }, label(node)),
    svg("text", { x: x + 12, y: y + 12, class: "place" }, shortened(place, 38)),
  );
}

function arrow([x1, y1], [x2, y2], relation, at) {
  const middle = (x1 + x2) / 2;
  const curve = `M${x1} ${y1} C${middle} ${y1} ${middle} ${y2} ${x2 - 2} ${y2}`;
  return svg(
    "g",
    { class: relation === "may use" ? "edge unsure" : "edge" },
    svg("path", { d: `${curve} m-6 -4 l6 4 l-6 4` }),
    svg("text", at, relation),
  );
}

function graph({ symbol, users, used }) {
  const height = TOP + ROW * Math.max(2, users.nodes.length, used.nodes.length);
  const [middle, left, right] = [(TOP + height) / 2, (WIDTH - BOX.width) / 2, WIDTH - BOX.width - 1];
  const rowOf = (number, nodes) => middle + ROW * (number - (nodes.length - 1) / 2);
  const incoming = users.nodes.map((node, number, nodes) => {
    const y = rowOf(number, nodes);
    const at = { x: BOX.width + 8, y: y - 6 };
    return [arrow([BOX.width, y], [left, middle], node.relation, at), box(node, 1, y, "user")];
  });
  const outgoing = used.nodes.map((node, number, nodes) => {
    const y = rowOf(number, nodes);
    const at = { x: right - 12, y: y - 6, "text-anchor": "end" };
    const from = [left + BOX.width, middle];
    return [arrow(from, [right, y], node.relation, at), box(node, right, y, "used")];
  });
  const title = (x, text, { nodes, rest }) =>
    svg("text", { x, y: 14, class: "column" }, `${text} (${nodes.length + rest.length})`);
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": `Around ${symbol.name}` },
    title(1, "Used by", users),
    incoming,
    box(symbol, left, middle, "centre"),
    title(right, "Uses", used),
    outgoing,
  );
}

function chips(title, nodes, name = (node) => node.name) {
  const chip = (node) => h(link(node) ? "a.chip" : "span.chip", { href: link(node) }, name(node));
  const folded = { open: nodes.length <= 12 };
  const summary = h("summary", `${title} (${nodes.length})`);
  return nodes.length > 0 && h("details", folded, summary, h("div.chips", nodes.map(chip)));
}

function libraries(names) {
  const summary = h("summary", `From libraries (${names.length})`);
  return names.length > 0 && h("details", summary, details(...names.map((x) => h("code", x))));
}

function notes(title, { items, total }) {
  const lines = items.map((text) => h("li", prose(text)));
  const rest = total > items.length && details(`and ${total - items.length} more`);
  return total > 0 && h("section.card.item", h("h3.label", title), h("ul", lines), rest);
}

function atThatTime(past) {
  const [label, tone] = { true: ["existed", "good"], false: ["absent", "bad"] }[past.exists] ?? [];
  const found = past.places.map((place) => h("span.path", place));
  const verdict = badge(`${label ?? "unknown"} then`, tone);
  return details(verdict, past.reason, ...found, "The graph is today's");
}

async function neighbourhood(values) {
  const around = await ask("neighbourhood", values);
  const { symbol, owner } = around;
  return h(
    "div.stack",
    h(
      "section.card.item",
      h("div.top", badge(symbol.kind, "accent"), h("h2", symbol.name)),
      details(h("code", symbol.signature), owner && h("a", { href: link(owner) }, owner.name)),
      around.past && atThatTime(around.past),
      h("div.graph", graph(around)),
      chips("Also used by", around.users.rest),
      chips("Also uses", around.used.rest),
      libraries(around.libraries),
      chips("Members", around.members, (node) => node.name.split(".").pop()),
    ),
    h("div.grid.filling", Object.entries(NOTES).map(([key, title]) => notes(title, around[key]))),
  );
}

async function matches(text) {
  const { items, is_cut } = await ask("symbols", { text });
  if (!items.length) return empty(text ? "No symbol has such a name." : "No code is indexed.");
  const row = (node) =>
    h(
      "a.match",
      { href: link(node) },
      badge(node.kind),
      h("strong", node.name),
      h("span.path", `${node.path}:${node.line}`),
    );
  const title = text ? (is_cut ? "The closest matches" : "Matches") : "In recently changed files";
  return h("div", h("p.total", title), h("div.card.events", items.map(row)));
}

export async function symbols({ name, path, line, as_of }) {
  const [search, found] = await searchable("Find a function or class", (text) =>
    name && !text ? neighbourhood({ name, path, line, as_of }) : matches(text),
  );
  const about = "What a function or class uses, what uses it, and what wm remembers there.";
  return h("div", heading("Symbols", about, search), found);
}
