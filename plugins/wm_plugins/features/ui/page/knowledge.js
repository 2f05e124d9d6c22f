// Facts, and the fixes that are guarded.

import { linkTo, paged, searchable } from "./asking.js";
import { badge, counted, details, h, heading, prose, when } from "./elements.js";

const AUTHORS = { human: "from you", agent: "from an agent", wm: "from wm" };

function factCard(fact) {
  const session = fact.session_id;
  return h(
    "article.card.item",
    h("div.top", h("h2.plain", prose(fact.fact_text)), fact.stale && badge("stale", "warn")),
    details(
      h("code", fact.id),
      AUTHORS[fact.author],
      ["since ", when(fact.valid_at)],
      fact.invalid_at && ["until ", when(fact.invalid_at)],
      `${Math.round(100 * fact.confidence)}% confidence`,
      ...fact.entity_ids.map((name) => h("span.path", name)),
      fact.stale && `${fact.missing.join(", ")} is gone`,
      session && h("a", { href: linkTo("timeline", { session }) }, "Its session"),
    ),
  );
}

export async function facts({ as_of }) {
  const [box, list] = await searchable("Filter facts", (text) =>
    paged("facts", { as_of, text }, {
      item: factCard,
      noun: ["fact"],
      nothing: 'No facts. Try `wm remember "Amounts are in cents"`.',
    }),
  );
  const about = as_of ? "What held then." : "What you, your agents and test runs have told wm.";
  return h("div", heading("Facts", about, box), list);
}

function region({ path, first, last, lines }) {
  const line = (text, number) => h("span", h("i", String(first + number)), text);
  const hidden = last - first + 1 - lines.length;
  return [
    h("p.path", `${path}:${first}`),
    h("pre.lines", lines.map(line), hidden > 0 && h("span.muted", counted(hidden, "more line"))),
  ];
}

function fixCard(fix, number) {
  const paths = [...new Set(fix.regions.map(({ path }) => path))];
  const hidden = fix.regions_total - fix.regions.length;
  return h(
    "article.card.item",
    h(
      "div.top",
      fix.is_minor ? badge("minor", "warn") : badge("guarded", "good"),
      h("h2", prose(fix.description)),
    ),
    details(
      h("code", fix.id),
      fix.commit ? "commit" : "recorded",
      when(fix.time, { dateStyle: "medium" }),
      fix.test && ["test ", h("code", fix.test)],
      ...paths.map((path) => h("span.path", path)),
    ),
    h(
      "details",
      { open: number === 0 },
      h("summary", `Guarded in ${counted(fix.regions_total, "place")}`),
      fix.regions.map(region),
      hidden && details(counted(hidden, "more place")),
      details(["To stop guarding it: ", h("code", `wm fixes dismiss ${fix.id}`)]),
    ),
  );
}

export async function fixes({ as_of }) {
  const [box, list] = await searchable("Filter by words or file", (text) =>
    paged("fixes", { as_of, text }, {
      item: fixCard,
      noun: ["fix", "fixes"],
      nothing: "No fix is guarded. wm finds them in commits, and when an edit turns a test green.",
    }),
  );
  const about = as_of
    ? "Those of today's guarded fixes that were made by then."
    : "Past fixes that the code still holds. Undoing one is denied; undoing a minor one is noted.";
  return h("div", heading("Guarded fixes", about, box), list);
}
