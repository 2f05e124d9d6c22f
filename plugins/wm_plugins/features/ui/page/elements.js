// The only way that anything reaches the page. A string becomes a text node, never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** `h("p.note", {title}, "text")`. Children that are empty, null or false are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return filled(document.createElement(tag), { class: classes.join(" "), ...attributes }, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Text in which `names` are set as code. */
export function prose(text) {
  const parts = String(text ?? "").split(/`([^`\n]+)`/);
  return parts.map((part, number) => (number % 2 ? h("code", part) : part));
}

export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, String(text));
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString()} ${count === 1 ? noun : plural}`;
}

export function when(time, style = { dateStyle: "medium", timeStyle: "short" }) {
  return h("time", { datetime: time, title: time }, new Date(time).toLocaleString([], style));
}

/** Details in a row, parted by dots. */
export function details(...parts) {
  return h("p.details", parts.filter(Boolean).map((part) => h("span", part)));
}

export function heading(title, about, ...controls) {
  return h("div.heading", h("div", h("h1", title), h("p.muted", about)), controls);
}

export function empty(text) {
  return h("p.empty", prose(text));
}

export function tiles(entries) {
  const known = entries.filter(([, value]) => value !== undefined);
  const tile = ([name, value]) => h("div.card", h("dt", name), h("dd", value.toLocaleString()));
  return h("dl.tiles", known.map(tile));
}

export function diff(text) {
  const tones = { "+": "added", "-": "removed", "@": "muted" };
  const lines = text.split("\n").map((line) => h("span", { class: tones[line[0]] }, line || " "));
  return h("pre.lines", lines);
}

export function change(before, after) {
  const marked = (sign, text) => (text ? String(text).split("\n").map((x) => `${sign} ${x}`) : []);
  const lines = [...marked("-", before), ...marked("+", after)];
  return lines.length > 0 && diff(lines.join("\n"));
}

/** Resolves to whether the user agreed. */
export function agrees(question, text, verb) {
  const answer = (value) => () => dialog.close(value);
  const dialog = h(
    "dialog",
    { "aria-label": question },
    h("h2", question),
    h("p", prose(text)),
    h(
      "div.actions",
      h("button", { onclick: answer("") }, "Cancel"),
      h("button.danger", { onclick: answer("yes") }, verb),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
