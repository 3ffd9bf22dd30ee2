// Live traffic and refusals; and for one loader, what it has loaded and what it keeps missing.

import { labelled } from "../classes/labels.js";
import { get, pathOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, number, size } from "../lib/format.js";
import { href, resolveHref } from "../lib/routes.js";
import { repeat } from "../lib/tasks.js";
import { messageOf } from "../parts/states.js";
import { code, figures, heading, link, notice, pager, panel, placeOf, row } from "../parts/widgets.js";
import { plot } from "./plot.js";
import { refusalsPanel } from "./refusals.js";
import { Answers } from "./replicas.js";

const POLL_MILLISECONDS = 2000;
const PAGE_SIZE = 50;

/** @param {Activity} activity */
function totals(activity) {
  const { requests, misses, errors, refused, bytes, cache_hits: hits, cache_misses: inflated } = activity.now;
  return [
    h("div", "panel totals", figures([
      ["Requests", number(requests)], ["Misses", number(misses)], ["Refused", number(refused)],
      ["Errors", number(errors)], ["Sent", size(bytes)],
      ["Cache hits", hits + inflated ? `${number(100 * hits / (hits + inflated))}%` : "–"],
    ])),
    requests === 0 && !activity.replica &&
      notice("", "No requests yet.", "Point a JVM or curl at a loader, and watch this page."),
  ];
}

/** @param {Activity} activity */
function plots(activity) {
  return [
    panel("Requests a second", plot(activity, [
      { counter: "requests", label: "All", tone: "accent" },
      { counter: "misses", label: "Misses", tone: "warn" },
      { counter: "refused", label: "Refused", tone: "refused" },
      { counter: "errors", label: "Errors", tone: "bad" },
    ])),
    panel("Cache lookups a second", plot(activity, [
      { counter: "cache_hits", label: "Hits", tone: "good" },
      { counter: "cache_misses", label: "Misses", tone: "warn" },
    ])),
  ];
}

/** @param {string} ns @param {string} chosen @param {number} offset @param {LoaderActivity} activity */
function perLoader(ns, chosen, offset, { replica, loaded, misses, loaded_counts: counts }) {
  const nameLink = (/** @type {string} */ name) => link(resolveHref(ns, chosen, name), code(name));
  const hrefOf = (/** @type {string} */ loader, start = 0) => href(ns, "activity", { loader, replica, offset: start });
  return [
    h("nav", { class: "pills", "aria-label": "Loaders" }, Object.entries(counts).map(([name, total]) =>
      h("a", { href: hrefOf(name), "aria-current": name === chosen && "true" },
        name, " ", h("small", "", number(total))))),
    h("div", "columns",
      panel(`Loaded through ${chosen}`,
        h("p", "muted", loaded.total === 0
          ? "Nothing yet. Only the class view fills this: the jar view sends whole jars."
          : "A publish keeps these names, unless it removes them."),
        h("ul", "rows loaded", loaded.items.map((entry) => row(nameLink(entry.name), placeOf(labelled(entry))))),
        pager(offset, PAGE_SIZE, loaded.total, (start) => hrefOf(chosen, start))),
      panel("Most frequent misses",
        misses.length === 0 && h("p", "muted", "None so far."),
        h("ul", "rows misses", misses.map((miss) => row(nameLink(miss.name), count(miss.count, "time")))))),
  ];
}

/** Leaves alone what has not changed, so that its text can be selected, and keeps the focus on its link.
 * @param {HTMLElement} element @param {Child} content */
function redraw(element, content) {
  const next = h("div", element.className, content);
  if (next.isEqualNode(element)) return;
  const focused = element.querySelector("a:focus")?.getAttribute("href");
  fill(element, [...next.childNodes]);
  [...element.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

/** @param {NamespacePage} page */
export async function activityView({ ns, params, signal }) {
  const [loader, offset] = [params.get("loader") || "app", Number(params.get("offset")) || 0];
  const [trouble, replicas, refusals] = [h("div"), h("div"), h("div")];
  const [sums, rates, lists] = [h("div", "stack"), h("div", "columns rates"), h("div", "stack")];
  const answers = new Answers(
    () => get(`${pathOf(ns, loader)}/activity`, signal, { offset, limit: PAGE_SIZE }), params.get("replica"));

  async function update() {
    const activity = await answers.update();
    fill(trouble);
    redraw(replicas, answers.chooser((replica) => href(ns, "activity", { loader, replica })));
    redraw(sums, totals(activity));
    redraw(refusals, refusalsPanel(activity));
    fill(rates, plots(activity));
    redraw(lists, perLoader(ns, loader, offset, activity));
  }

  await update();
  repeat(POLL_MILLISECONDS, signal, () => document.hidden || update().catch((error) =>
    fill(trouble, notice("bad", "These figures are stale.", messageOf(error), " Still trying."))));
  return [
    heading("Activity", "Live, and counted since the server started."),
    trouble, replicas, sums, refusals, rates, lists,
  ];
}
