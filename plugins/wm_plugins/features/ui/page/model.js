// The WQuestions model: each subject with its roles, coloured by the axis of each value.

import { ask, linkWith, off } from "./asking.js";
import { badge, counted, details, empty, h, heading } from "./elements.js";

const AXES = {
  Q: ["who", "violet"],
  O: ["what", "accent"],
  L: ["where", "good"],
  T: ["when", "blue"],
  N: ["how much", "warn"],
  K: ["which", ""],
};

/** The model takes a time without a zone to be in UTC. */
function instant(time) {
  return Date.parse(/T[\d:.]+$/.test(time) ? `${time}Z` : time);
}

function holds({ valid_from, valid_to }, time) {
  return !(instant(valid_from) > time || instant(valid_to) <= time);
}

function entityLink(id, entities) {
  const { axis, label } = entities[id];
  const [question, tone] = AXES[axis];
  const attributes = { href: linkWith({ entity: id }), title: `${question}: ${id}` };
  return h("a", { class: `badge ${tone}`, ...attributes }, label);
}

function validity({ valid_from, valid_to }) {
  const day = (time) => time.replace(/T00:00:00.*/, "");
  return [valid_from && `from ${day(valid_from)}`, valid_to && `until ${day(valid_to)}`]
    .filter(Boolean)
    .join(" ");
}

/** Of a role with one value, the last that was recorded corrects the others. */
function standing(facts, roles, time) {
  const held = facts.filter((fact) => holds(fact, time));
  const isLast = (fact) => fact === held.findLast(({ role }) => role === fact.role);
  return held.filter((fact) => roles.get(fact.role)?.functional === false || isLast(fact));
}

function subjectCard(subject, facts, { entities, roles, time }) {
  const stands = standing(facts, roles, time);
  const usual = validity(facts[0]);
  const row = (fact) =>
    h(
      stands.includes(fact) ? "tr" : "tr.lapsed",
      h("th", { scope: "row", title: fact.role }, roles.get(fact.role)?.aliases[0] ?? fact.role),
      h(
        "td",
        entityLink(fact.value, entities),
        validity(fact) !== usual && h("small.muted", validity(fact) || "always"),
      ),
    );
  return h(
    "article.card.item",
    h("div.top", h("h2", entities[subject].label), !stands.length && badge("not in force")),
    details(usual),
    h("table.roles", facts.map(row)),
  );
}

function legend(entities) {
  const axes = Object.values(entities).map(({ axis }) => axis);
  const entry = ([axis, [question, tone]]) =>
    badge(`${axis} ${question}: ${axes.filter((each) => each === axis).length}`, tone);
  return Object.entries(AXES).map(entry);
}

export async function model({ as_of, entity, offset }) {
  const shown = await ask("model", { offset });
  if (shown.off) return off(shown.off);
  const { facts, entities } = shown;
  const about = "The WQuestions universe. Choose a value to see where else it occurs.";
  const top = heading("Model", `${about} Struck ones do not hold ${as_of ? "then" : "now"}.`);
  if (!facts.length) {
    return h("div", top, empty("The model is empty. Try `wm universes new --example spa-full`."));
  }
  const time = as_of ? Date.parse(as_of) : Date.now();
  const roles = new Map(shown.roles.map((role) => [role.name, role]));
  const cards = [...Map.groupBy(facts, (fact) => fact.subject)]
    .filter(([id, own]) => !entity || id === entity || own.some(({ value }) => value === entity))
    .map(([id, own]) => subjectCard(id, own, { entities, roles, time }));
  const first = Number(offset ?? 0);
  const only = `× Only ${entities[entity]?.label ?? entity}`;
  return h(
    "div",
    top,
    h("div.chips", legend(entities), entity && h("a.chip", { href: linkWith({ entity: "" }) }, only)),
    h("div.grid", cards),
    details(
      `${first + 1} to ${first + facts.length} of ${counted(shown.fact_count, "fact")}`,
      first && h("a", { href: linkWith({ offset: "" }) }, "First page"),
      shown.next_offset && h("a", { href: linkWith({ offset: shown.next_offset }) }, "Next page"),
    ),
  );
}
