// The "as of" control: a field, and a slider over bars that show when things happened.

import { ask, linkWith, state } from "./asking.js";
import { h } from "./elements.js";

const [moment, slider, bars, now] = ["moment", "slider", "bars", "now"].map((id) =>
  document.getElementById(id),
);
let span = { first: Date.now(), last: Date.now() };

function timeOnSlider() {
  const share = slider.value / slider.max;
  return share < 1 ? new Date(span.first + share * (span.last - span.first)).toISOString() : "";
}

function inLocalTime(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 19);
}

function travel(as_of) {
  location.hash = linkWith({ as_of });
}

export function showClock(as_of) {
  const time = Date.parse(as_of);
  const isPast = !Number.isNaN(time);
  if (document.activeElement !== moment) moment.value = inLocalTime(isPast ? time : Date.now());
  slider.value = isPast ? (slider.max * (time - span.first)) / (span.last - span.first) : slider.max;
  slider.ariaValueText = isPast ? new Date(time).toLocaleString() : "Now";
  now.ariaPressed = String(!isPast);
  document.body.classList.toggle("past", isPast);
  [...bars.children].forEach((bar, number) => bar.classList.toggle("later", number >= slider.value));
}

export async function startClock() {
  slider.addEventListener("input", () => showClock(timeOnSlider()));
  slider.addEventListener("change", () => travel(timeOnSlider()));
  now.addEventListener("click", () => travel(""));
  moment.addEventListener("change", () => {
    // The field shows whole seconds, and all of the chosen one counts.
    if (moment.value) travel(new Date(Date.parse(moment.value) + 999).toISOString());
  });

  const activity = await ask("activity");
  const highest = Math.max(1, ...activity.bars.map(([count]) => count));
  span = { first: Date.parse(activity.first), last: Date.now() };
  slider.max = activity.bars.length;
  slider.disabled = !activity.first;
  for (const [count, findings] of activity.bars) {
    const bar = h(findings ? "span.caught" : "span");
    bar.style.height = `${100 * Math.sqrt(count / highest)}%`;
    bars.append(bar);
  }
  showClock(state().as_of);
}
