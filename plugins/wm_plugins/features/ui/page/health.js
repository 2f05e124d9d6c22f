// Whether wm works, and what in the memory needs a person.

import { ask, off } from "./asking.js";
import { badge, details, empty, h, heading, prose, tiles } from "./elements.js";

const TONES = { FAIL: "bad", WARN: "warn", PASS: "good" };

// For each list in the report: its title, and an entry's text and details.
const CONCERNS = {
  conflicting_facts: [
    "Facts that contradict each other",
    (x) => [
      `“${x.fact_a_text}” against “${x.fact_b_text}”`,
      `\`wm resolve ${x.fact_a_id} ${x.fact_b_id}\``,
    ],
  ],
  conflicting_rules: [
    "Rules that conflict",
    (x) => [x.description, `with ${x.conflicts.join(", ")}`, `\`wm rules retire ${x.id}\``],
  ],
  stale_facts: ["Stale facts", (x) => [x.fact_text, x.reason, `\`wm why ${x.id}\``]],
  constraint_decay_candidates: [
    "Guessed rules that nothing has broken lately",
    (x) => [x.description, `\`wm rules retire ${x.id}\``],
  ],
};

function concern(title, tell, entries) {
  const entry = ([text, ...rest]) => h("li", prose(text), details(...rest.map(prose)));
  const list = h("ul", entries.map(tell).map(entry));
  return entries.length > 0 && h("section.card.item", h("h3", title), list);
}

function upkeep(report) {
  if (report.off) return off(report.off);
  const found = Object.entries(CONCERNS).map(([key, how]) => concern(...how, report[key]));
  return found.some(Boolean) ? h("div.stack", found) : empty("Nothing needs your attention.");
}

function totals(summary) {
  return tiles([
    ["Contradictions", summary.contradiction_count],
    ["Rules in conflict", summary.rule_conflict_count],
    ["Stale facts", summary.stale_fact_count],
    ["Idle rules", summary.decay_candidate_count],
    ["On disk", `${(summary.total_db_bytes / 1e6).toFixed(1)} MB`],
  ]);
}

function checkTable({ checks }) {
  const order = Object.keys(TONES);
  checks.sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  const row = ({ status, name, detail, fix_hint }) =>
    h(
      "tr",
      h("td", badge(status.toLowerCase(), TONES[status])),
      h("th", { scope: "row" }, name),
      h("td", prose(detail), status !== "PASS" && h("p.hint", prose(fix_hint))),
    );
  return h("div.card.item", h("table.checks", checks.map(row)));
}

export async function health() {
  const checks = h("div", { "aria-live": "polite" }, empty("Running `wm doctor`…"));
  ask("doctor", {}, "POST")
    .then(checkTable, (error) => empty(error.message))
    .then((result) => checks.replaceChildren(result));
  const report = await ask("health").catch((error) => ({ error }));
  return h(
    "div",
    heading("Health", "Whether wm works, and what in its memory needs you. Always as of now."),
    report.summary && totals(report.summary),
    h(
      "div.pair",
      h("section", h("h2.label", "Installation"), checks),
      h("section", h("h2.label", "Memory"), report.error ? empty(report.error.message) : upkeep(report)),
    ),
  );
}
