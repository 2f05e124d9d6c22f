// Sessions, and what happened in them.

import { ask, linkTo, linkWith, paged } from "./asking.js";
import { badge, change, counted, details, diff, h, prose, tiles, when } from "./elements.js";

const KINDS = {
  "": "All",
  edit: "Edits",
  finding: "Findings",
  test: "Tests",
  decision: "Decisions",
  rule: "Rules",
  fact: "Facts",
  fix: "Fixes",
};
const BRIEFLY = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
const OUTCOMES = { denied: "bad", held: "bad", asked: "warn", noted: "warn" };
const REFERENCES = {
  "missing-name": "does not exist",
  "missing-module": "is no module",
  "missing-keyword": "is no parameter",
  "missing-access": "is not accessible",
  "removed-in-use": "is removed, but still used",
  "unheard-of": "occurs nowhere",
};

function finding({ source, rule }, about) {
  const [, kind, name] = rule.match(/^([^:]*):?(.*)/s);
  if (source === "regression") return about ? `Undoes the fix “${about}”` : `Undoes fix \`${name}\``;
  if (source === "reference" && REFERENCES[kind]) return `\`${name}\` ${REFERENCES[kind]}`;
  return about ?? `${source === "world_model" ? "Rule" : source} \`${rule}\``;
}

function proposal({ decision_type, agent_proposal, human_correction }) {
  const text = Object.values(agent_proposal ?? {}).join("\n");
  return decision_type === "approval" ? change("", text) : change(text, human_correction?.content);
}

const boundary = (label) => ({ client, reason }) => ({
  label,
  text: `Session of ${client}${reason ? ` (${reason})` : ""}`,
});
const rule = (verb) => (body) => ({ label: `rule ${verb}`, tone: "accent", text: body.description });

// Each gives an event's label and tone, a line of text, and what unfolds below it.
const TELLERS = {
  "session.started": boundary("started"),
  "session.ended": boundary("ended"),
  "file.edited": (body) => ({ label: "edit", more: body.diff && diff(body.diff) }),
  "event.reported": ({ event_type, description, evidence }) => ({
    label: event_type.replaceAll("_", " "),
    text: evidence.tool_input?.command ?? description,
    more: change(evidence.tool_input?.old_string, evidence.tool_input?.new_string),
  }),
  "finding.raised": (body, about) => ({
    label: body.outcome ?? "found",
    tone: OUTCOMES[body.outcome],
    text: finding(body, about),
  }),
  "findings.accepted": () => ({ label: "accepted", tone: "good", text: "You let it through" }),
  "correction.made": (body) => ({
    label: "correction",
    tone: "violet",
    text: body.reason,
    more: change(body.claude_action?.content, body.user_correction?.content),
  }),
  "decision.made": (body) => ({
    label: body.decision_type,
    tone: "violet",
    text: body.reasoning,
    more: proposal(body),
  }),
  "tests.ran": (body) => ({
    label: body.failed ? "tests failed" : "tests passed",
    tone: body.failed ? "bad" : "good",
    text: `${body.passed} passed, ${body.failed} failed${body.command && ` in \`${body.command}\``}`,
    more: change(body.failures.map((x) => `${x.name}: ${x.error ?? "failed"}`).join("\n")),
  }),
  "rule.learned": rule("learned"),
  "rule.inferred": rule("inferred"),
  "rule.proposed": rule("proposed"),
  "rule.confirmed": rule("confirmed"),
  "rule.narrowed": rule("narrowed"),
  "fact.stated": (body) => ({ label: "fact", tone: "blue", text: body.text }),
  "fix.recorded": (body) => ({ label: "fix guarded", tone: "good", text: body.description }),
};

function told(event) {
  const { type, body, about } = event;
  const plain = { label: type.replace(".", " "), text: about ?? body.description };
  try {
    return TELLERS[type](body, about);
  } catch {
    return plain; // a type without a teller, or a body from another version of wm
  }
}

function eventRow(event) {
  const { label, tone, text, more } = told(event);
  const place = event.path && `${event.path}${event.body.line ? `:${event.body.line}` : ""}`;
  const summary = h(
    "summary",
    when(event.time, { timeStyle: "short" }),
    badge(label, tone),
    h("span.what", text && h("span", prose(text)), place && h("span.path", place)),
  );
  const isAboutRule = event.kind === "rule" || event.body.source === "world_model";
  const about = details(
    event.session && h("a", { href: linkWith({ session: event.session }) }, "Its session"),
    isAboutRule && h("a", { href: linkTo("rules", { text: event.subject }) }, "The rule"),
    h("a", { href: linkWith({ as_of: event.time }) }, "Go to this moment"),
    h("code", `wm why ${event.id.slice(0, 12)}`),
  );
  return h("details.event", summary, h("div.unfolded", more, about));
}

function withDays() {
  let last;
  return (event) => {
    const day = when(event.time, { dateStyle: "full" });
    const isNew = day.textContent !== last;
    last = day.textContent;
    return [isNew && h("h3.day", day), eventRow(event)];
  };
}

function sessionCard(session, chosen) {
  const isChosen = session.id === chosen;
  const href = linkWith({ session: isChosen ? "" : session.id });
  return h(
    "a.card.session",
    { id: `session-${session.id}`, href, "aria-current": isChosen && "true" },
    h("strong", when(session.first, BRIEFLY)),
    session.findings && badge(counted(session.findings, "finding"), "bad"),
    details(
      session.client ?? session.id.slice(0, 12),
      session.edits && counted(session.edits, "edit"),
      session.tests && counted(session.tests, "test run"),
      session.rules && counted(session.rules, "lesson"),
    ),
  );
}

function filters(session, chosen = "") {
  const chip = ([kind, name]) => {
    const current = kind === chosen && "true";
    return h("a.chip", { id: `kind-${kind}`, href: linkWith({ kind }), "aria-current": current }, name);
  };
  const all = session && h("a.chip", { href: linkWith({ session: "" }) }, "× This session only");
  return h("div.chips", Object.entries(KINDS).map(chip), all);
}

export async function timeline({ as_of, session, kind }) {
  const [{ counts }, sessions, events] = await Promise.all([
    ask("overview"),
    paged("sessions", { as_of }, {
      item: (each) => sessionCard(each, session),
      nothing: "No session yet. If an agent has run here, see Health.",
    }),
    paged("events", { as_of, session, kind }, {
      item: withDays(),
      nothing: "Nothing of this kind has happened.",
      layout: "card.events",
    }),
  ]);
  const totals = [
    ["Sessions", counts.sessions],
    ["Denied", counts.denied],
    ["Turns held", counts.held],
    ["Notes given", counts.noted],
    ["Rules", counts.rules],
    ["Facts", counts.facts],
  ];
  return h(
    "div",
    h("h1.unseen", "Timeline"),
    !as_of && tiles(totals),
    h(
      "div.split",
      h("section", h("h2.label", "Sessions"), sessions),
      h("section", h("h2.unseen", "Events"), filters(session, kind), events),
    ),
  );
}
