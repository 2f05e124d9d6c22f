// The rules, each with its evidence.

import { ask, linkTo, paged, searchable } from "./asking.js";
import { agrees, badge, change, counted, details, h, heading, prose, when } from "./elements.js";

const FORCES = { error: ["enforced", "good"], warning: ["warns", "warn"], info: ["advice", "blue"] };
const SOURCES = {
  correction: "Your correction",
  prompt: "Your prompt",
  rejection: "Your rejection",
  edit: "Your edit",
  command: "Added by you",
  review: "A review comment",
  model: "A language model",
  import: "Imported",
};

async function act(action, rule, verb) {
  await ask(action, { id: rule.id }, "POST");
  const said = document.getElementById("said");
  said.replaceChildren(h("span", `${verb}: `, prose(rule.description)));
  dispatchEvent(new Event("changed"));
}

function actions(rule) {
  async function retire() {
    const text = `${rule.description} wm will no longer check this, or guess it again.`;
    if (await agrees("Retire this rule?", text, "Retire")) await act("retire", rule, "Retired");
  }
  const confirm = () => act("confirm", rule, "Confirmed");
  const needsConfirming = rule.status !== "stated";
  return h(
    "div.actions",
    needsConfirming && h("button.primary", { onclick: confirm }, "Confirm"),
    h("button", { id: `retire-${rule.id}`, onclick: retire }, "Retire"),
  );
}

function evidence(rule) {
  const source = ({ source, where, time, session }) =>
    details(
      h("strong", SOURCES[source] ?? source),
      when(time),
      where && h("span.path", where),
      session && h("a", { href: linkTo("timeline", { session }) }, "Its session"),
    );
  const earlier = rule.evidence_total - rule.evidence.length;
  return h(
    "div.evidence",
    rule.file && details(h("strong", "Stated in"), h("span.path", rule.file)),
    earlier && details(`${earlier} earlier`),
    rule.evidence.map(source),
    rule.exceptions.map((place) => details(h("strong", "Let through"), h("span.path", place))),
  );
}

function card(rule, isPast) {
  const [force, tone] = rule.status === "proposed" ? ["proposed", "violet"] : FORCES[rule.severity];
  const [{ incorrect, correct }] = rule.examples;
  const caught = rule.times_caught;
  const rival = (text) => h("a", { href: linkTo("rules", { text }) }, `Conflicts with ${text}`);
  return h(
    "article.card.item",
    h("div.top", badge(force, tone), h("h2", prose(rule.description)), !isPast && actions(rule)),
    details(
      h("code", rule.id),
      rule.language,
      rule.scope.length ? h("span.path", rule.scope.join(" ")) : "everywhere",
      caught && `caught ${counted(caught, "time")}`,
      rule.last_violated && ["last on ", when(rule.last_violated)],
      ...rule.conflicts.map(rival),
    ),
    h(
      "div.pair",
      h("div", rule.reason && h("blockquote", rule.reason), evidence(rule)),
      change(incorrect, correct),
    ),
  );
}

export async function rules({ as_of }) {
  const [box, list] = await searchable("Filter rules", (text) =>
    paged("rules", { as_of, text }, {
      item: (rule) => card(rule, as_of),
      noun: ["rule"],
      nothing: 'No rules. Correct your agent, or try `wm rules add "never use npm, use pnpm"`.',
    }),
  );
  const about = as_of
    ? "The rules as they stood then. Those from files, such as AGENTS.md, are today's."
    : "What wm checks on every edit, and why. Proposals do nothing until you confirm them.";
  return h("div", heading("Rules", about, box), list);
}
