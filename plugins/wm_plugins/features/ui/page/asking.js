// Questions to the server, and the page's own state, which lives in the address.

import { counted, empty, h, prose } from "./elements.js";

const token = new URLSearchParams(location.search).get("token");

function query(values) {
  return new URLSearchParams(Object.entries(values).filter(([, value]) => value));
}

export function state() {
  return { view: "timeline", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** A link to a view, at the same moment. */
export function linkTo(view, values = {}) {
  return `#${query({ view, as_of: state().as_of, ...values })}`;
}

export function linkWith(changes) {
  return `#${query({ ...state(), ...changes })}`;
}

export async function ask(question, values = {}, method = "GET") {
  const options = { method, headers: { Authorization: `Bearer ${token}` } };
  const response = await fetch(`api/${question}?${query(values)}`, options).catch(() => {
    throw new Error("wm does not answer. Run `wm ui` again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  const answer = await response.json();
  answer.problems.forEach(complain);
  return answer;
}

export function complain(problem) {
  const shown = document.getElementById("problems");
  const line = h("p", prose(problem));
  if (!shown.textContent.includes(line.textContent)) shown.append(line);
}

export function off(plugin) {
  return empty(`The plugin \`${plugin}\` is off. Turn it on with \`wm plugins enable ${plugin}\`.`);
}

/** A list that grows by a page when asked. `noun` names its items if it should count them. */
export async function paged(question, values, { item, nothing, noun = [], layout = "stack" }) {
  let page = await ask(question, values);
  if (page.off) return off(page.off);
  if (!page.items.length) return empty(values.text ? "Nothing matches." : nothing);
  const list = h(`div.${layout}`, page.items.map(item));
  const more = h("button.more", { hidden: !page.next, onclick: extend }, "Show more");

  async function extend() {
    more.disabled = true;
    try {
      page = await ask(question, { ...values, offset: page.next });
    } finally {
      more.disabled = false;
    }
    const added = h("div", page.items.map(item));
    const first = added.firstElementChild;
    list.append(...added.children);
    more.hidden = !page.next;
    if (first && first.tabIndex < 0) first.tabIndex = -1;
    first?.focus({ preventScroll: true });
  }

  return h("div", page.total && h("p.total", counted(page.total, ...noun)), list, more);
}

/** A search box, and the place where `results(text)` is shown as the user types. */
export async function searchable(label, results) {
  const place = h("div", await results(state().text));
  let timer;

  async function search() {
    const text = box.value;
    const found = await results(text);
    if (text === box.value && box.isConnected) {
      history.replaceState(null, "", linkWith({ text }));
      place.replaceChildren(found);
    }
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(search, 200);
  }

  const about = { type: "search", id: "search", placeholder: label, "aria-label": label };
  const box = h("input", { ...about, value: state().text, oninput });
  return [box, place];
}
