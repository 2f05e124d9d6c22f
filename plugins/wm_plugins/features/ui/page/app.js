// Shows the view that the address names.

import { ask, complain, linkTo, state } from "./asking.js";
import { showClock, startClock } from "./clock.js";
import { empty, h } from "./elements.js";
import { health } from "./health.js";
import { facts, fixes } from "./knowledge.js";
import { model } from "./model.js";
import { rules } from "./rules.js";
import { symbols } from "./symbols.js";
import { timeline } from "./timeline.js";

const VIEWS = new Map(Object.entries({ timeline, rules, facts, fixes, symbols, model, health }));
const main = document.querySelector("main");
const links = [...VIEWS.keys()].map((name) => h("a", name[0].toUpperCase() + name.slice(1)));
let latest = 0;

async function show() {
  const turn = ++latest;
  const now = state();
  [...VIEWS.keys()].forEach((name, number) => {
    links[number].href = linkTo(name);
    links[number].ariaCurrent = name === now.view ? "page" : null;
  });
  showClock(now.as_of);
  document.getElementById("problems").replaceChildren();
  main.ariaBusy = "true";
  const view = VIEWS.get(now.view) ?? timeline;
  const content = await view(now).catch((error) => h("div.failure", empty(error.message)));
  if (turn !== latest) return;
  const focused = main.contains(document.activeElement) && document.activeElement;
  main.replaceChildren(content);
  main.ariaBusy = "false";
  if (focused) (document.getElementById(focused.id) ?? main).focus({ preventScroll: true });
}

function onKey(event) {
  const isTaken = event.target.closest("input, dialog") || event.ctrlKey || event.metaKey;
  if (isTaken || event.altKey) return;
  const search = document.getElementById("search");
  if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
  links[Number(event.key) - 1]?.click();
}

function startTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (sessionStorage.theme ?? (system.matches && "dark")) === "dark";
  const apply = () => {
    document.documentElement.style.colorScheme = sessionStorage.theme ?? "";
    button.textContent = isDark() ? "Light theme" : "Dark theme";
  };
  button.addEventListener("click", () => {
    sessionStorage.theme = isDark() ? "light" : "dark";
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
addEventListener("changed", show);
addEventListener("keydown", onKey);
addEventListener("unhandledrejection", (event) => complain(event.reason.message));
document.querySelector("nav").append(...links);
startTheme();
show();
startClock();
ask("overview").then(({ name }) => {
  document.getElementById("project").textContent = name;
  document.title = `${name} · wm`;
});
