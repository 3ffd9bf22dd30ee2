// Rates over the last five minutes, from cumulative samples.

import { h, svg } from "../lib/dom.js";
import { number } from "../lib/format.js";

const WINDOW_SECONDS = 300;
const HEIGHT = 100;

/** @typedef {{counter: Counter, label: string, tone: string}} Series */
/** @typedef {{from: number, to: number, rate: number}} Interval Seconds since the window began. */

/** @param {Activity} activity @param {Counter} counter @returns {Interval[]} */
function ratesOf({ samples, now }, counter) {
  // A very short last interval would turn one request into a spike.
  const points = now.time - (samples.at(-1)?.time ?? 0) < 1 ? samples : [...samples, now];
  const place = (/** @type {Sample} */ sample) => Math.max(sample.time - now.time + WINDOW_SECONDS, 0);
  return points.slice(1).map((sample, before) => ({
    from: place(points[before]),
    to: place(sample),
    rate: (sample[counter] - points[before][counter]) / (sample.time - points[before].time || 1),
  }));
}

/** The first of 1, 2, 5, 10, 20 and so on that is no smaller. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** @param {Interval[]} intervals @param {number} top @param {string} tone */
function curve(intervals, top, tone) {
  if (!intervals.some(({ rate }) => rate > 0)) return null;
  const y = (/** @type {number} */ rate) => (HEIGHT * (1 - rate / top)).toFixed(1);
  const [first] = intervals;
  const line = `M${first.from} ${y(first.rate)} ${intervals.map(({ to, rate }) => `L${to} ${y(rate)}`).join(" ")}`;
  return svg("g", `series ${tone}`,
    svg("path", { class: "area", d: `${line} V${HEIGHT} H${first.from} Z` }), svg("path", { class: "line", d: line }));
}

/** @param {Activity} activity @param {Series[]} series */
function drawing(activity, series) {
  const rates = series.map(({ counter }) => ratesOf(activity, counter));
  const peaks = rates.map((intervals) => Math.max(0, ...intervals.map(({ rate }) => rate)));
  const top = roundUp(Math.max(...peaks));
  const summary = series.map(({ label }, index) => `${label}: at most ${number(peaks[index])} a second`).join("; ");
  const image = svg("svg",
    { viewBox: `0 0 ${WINDOW_SECONDS} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": summary },
    [0, HEIGHT / 2, HEIGHT].map((y) => svg("path", { class: "grid", d: `M0 ${y} H${WINDOW_SECONDS}` })),
    series.map(({ tone }, index) => curve(rates[index], top, tone)));
  return { image, top };
}

/** @param {Activity} activity @param {Series[]} series */
export function plot(activity, series) {
  const { image, top } = drawing(activity, series);
  const labels = (/** @type {string[]} */ texts) => texts.map((text) => h("span", "", text));
  return [
    h("div", "plot", h("div", "y-axis", labels([top, top / 2, 0].map(number))), image,
      h("div", "x-axis", labels(["5 min ago", "now"]))),
    h("p", "legend", series.map(({ label, tone }) => h("span", `key ${tone}`, label))),
  ];
}

/** @param {Activity} activity */
export function sparkline(activity) {
  return h("div", "sparkline", drawing(activity, [{ counter: "requests", label: "Requests", tone: "accent" }]).image);
}
