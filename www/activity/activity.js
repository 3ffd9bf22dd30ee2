// Live traffic; and for one loader, what it has loaded and what it keeps missing.

import { get, pathOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, number, size } from "../lib/format.js";
import { href, resolveHref } from "../lib/routes.js";
import { repeat } from "../lib/tasks.js";
import { messageOf } from "../parts/states.js";
import { code, figures, heading, link, notice, pager, panel, placeOf, row } from "../parts/widgets.js";
import { plot } from "./plot.js";

const POLL_MILLISECONDS = 2000;
const PAGE_SIZE = 50;

/** @param {Activity} activity */
function traffic(activity) {
  const { requests, misses, errors, bytes, cache_hits: hits, cache_misses: inflated } = activity.now;
  return [
    h("div", "panel totals", figures([
      ["Requests", number(requests)], ["Misses", number(misses)], ["Errors", number(errors)], ["Sent", size(bytes)],
      ["Cache hits", hits + inflated ? `${number(100 * hits / (hits + inflated))}%` : "–"],
    ])),
    requests === 0 && notice("", "No requests yet.", "Point a JVM or curl at a loader, and watch this page."),
    h("div", "columns",
      panel("Requests a second", plot(activity, [
        { counter: "requests", label: "All", tone: "accent" },
        { counter: "misses", label: "Misses", tone: "warn" },
        { counter: "errors", label: "Errors", tone: "bad" },
      ])),
      panel("Cache lookups a second", plot(activity, [
        { counter: "cache_hits", label: "Hits", tone: "good" },
        { counter: "cache_misses", label: "Misses", tone: "warn" },
      ]))),
  ];
}

/** @param {string} ns @param {string} chosen @param {number} offset @param {Activity["loaders"]} loaders
 * @param {Slice<Entry>} loaded */
function perLoader(ns, chosen, offset, loaders, loaded) {
  const misses = loaders.find(({ name }) => name === chosen)?.misses ?? [];
  const nameLink = (/** @type {string} */ name) => link(resolveHref(ns, chosen, name), code(name));
  return [
    h("nav", { class: "pills", "aria-label": "Loaders" }, loaders.map(({ name, loaded: total }) =>
      h("a", { href: href(ns, "activity", { loader: name }), "aria-current": name === chosen && "true" },
        name, " ", h("small", "", number(total))))),
    h("div", "columns",
      panel(`Loaded through ${chosen}`,
        loaded.total === 0 &&
          h("p", "muted", "Nothing yet. Only the class view fills this: the jar view sends whole jars."),
        h("ul", "rows loaded", loaded.items.map((entry) => row(nameLink(entry.name), placeOf(entry)))),
        pager(offset, PAGE_SIZE, loaded.total, (start) => href(ns, "activity", { loader: chosen, offset: start }))),
      panel("Most frequent misses",
        misses.length === 0 && h("p", "muted", "None so far."),
        h("ul", "rows misses", misses.map((miss) => row(nameLink(miss.name), count(miss.count, "time")))))),
  ];
}

/** @param {NamespacePage} page */
export async function activityView({ ns, params, signal }) {
  const [loader, offset] = [params.get("loader") || "app", Number(params.get("offset")) || 0];
  const [trouble, plots, lists] = [h("div"), h("div", "stack"), h("div", "stack")];
  let drawn = "";

  async function update() {
    /** @type {[Activity, Slice<Entry>]} */
    const [activity, loaded] = await Promise.all([
      get(`${pathOf(ns)}/activity`, signal), get(`${pathOf(ns, loader)}/loaded`, signal, { offset, limit: PAGE_SIZE }),
    ]);
    fill(trouble);
    fill(plots, traffic(activity));
    const content = JSON.stringify([activity.loaders, loaded]);
    if (content === drawn) return;
    drawn = content;
    const focused = lists.querySelector("a:focus")?.getAttribute("href");
    fill(lists, perLoader(ns, loader, offset, activity.loaders, loaded));
    [...lists.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused)?.focus({ preventScroll: true });
  }

  await update();
  repeat(POLL_MILLISECONDS, signal, () => document.hidden || update().catch((error) =>
    fill(trouble, notice("bad", "These figures are stale.", messageOf(error), " Still trying."))));
  return [heading("Activity", "Live, and counted since the server started."), trouble, plots, lists];
}
