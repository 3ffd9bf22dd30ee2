// Every namespace at a glance.

import { sparkline } from "../activity/plot.js";
import { findingTags } from "../findings/finding.js";
import { get, pathOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, number, shortId, size } from "../lib/format.js";
import { totalsOf } from "../lib/model.js";
import { href } from "../lib/routes.js";
import { serverUrl, snippet } from "../parts/snippet.js";
import { later, messageOf, signInButton, state } from "../parts/states.js";
import { buttonLink, code, figures, heading, link, notice, pager, tag } from "../parts/widgets.js";

const PAGE_SIZE = 24;

/** @param {string} name @param {HTMLElement} findings @param {AbortSignal} signal */
async function summary(name, findings, signal) {
  /** @type {[Namespace, Activity]} */
  const [namespace, activity] = await Promise.all([get(pathOf(name), signal), get(`${pathOf(name)}/activity`, signal)]);
  const totals = totalsOf(namespace.loaders);
  return [
    h("p", "muted", code(shortId(namespace.snapshot)), " ", tag(namespace.configured ? "configured" : "published"),
      namespace.canary && [" ", link(href(name, "history"),
        tag(`canary @${namespace.canary.pin} ${namespace.canary.percent}%`, "accent"))]),
    namespace.reload_error && notice("bad", "The last reload failed.", namespace.reload_error),
    figures([["Loaders", namespace.loaders.length], ["Sources", number(totals.sources)],
      ["Entries", number(totals.entries)], ["Size", size(totals.size)]]),
    sparkline(activity),
    h("p", "spread", link(href(name, "activity"), count(activity.now.requests, "request"),
      activity.replica && " to one replica"), findings),
  ];
}

/** One check at a time, since each occupies a worker of the server.
 * @param {Map<string, HTMLElement>} slots @param {AbortSignal} signal */
async function checkInTurn(slots, signal) {
  for (const [name, slot] of slots) {
    try {
      /** @type {Check} */
      const { errors, warnings } = await get(`${pathOf(name)}/check`, signal);
      fill(slot, link(href(name, "findings"),
        errors + warnings ? findingTags(errors, warnings) : tag("no findings", "good")));
    } catch (error) {
      fill(slot, h("a", { href: href(name, "findings"), title: messageOf(error) }, "Not checked"));
    }
    slot.removeAttribute("aria-busy");
  }
}

/** @param {Session} session */
function nothingToShow(session) {
  if (!session.token && !session.anonymous_read.includes("*")) {
    return state("Sign in to see this", "No namespace here is open to everyone.", signInButton());
  }
  return session.writable
    ? state("No namespaces yet", "Publish some jars to make the first.",
      snippet("With a token in CLASSD_TOKEN", `classd publish ${serverUrl()}ns/shop shop.jar 'lib/*'`))
    : state("No namespaces yet", "Give the server some jars.", snippet("For example", "classd serve shop.jar 'lib/*'"));
}

/** Those that have no current snapshot to show. @param {string} title @param {string[] | undefined} names */
function others(title, names) {
  return names && h("p", "muted", `${title}: `,
    names.map((name, index) => [index > 0 && ", ", link(href(name, "history"), name)]));
}

/** @param {Page} page */
export async function namespacesView({ params, session, signal }) {
  /** @type {NamespaceList} */
  const { namespaces, staged, retired, unreadable, reload_error: reloadError } = await get("namespaces", signal);
  const offset = Number(params.get("offset")) || 0;
  const slots = new Map(namespaces.slice(offset, offset + PAGE_SIZE).map((name) =>
    [name, h("span", { class: "muted", "aria-busy": "true" }, "Checking…")]));
  const cards = [...slots].map(([name, findings]) => h("article", { class: "panel namespace", "data-namespace": name },
    h("h2", "", link(href(name), name)), later("Loading…", summary(name, findings, signal), signal)));
  checkInTurn(slots, signal);
  return [
    heading("Namespaces", "Each is a hierarchy of class loaders, with a history of its own.",
      session.writable && session.publish.length > 0 && buttonLink("#/publish", "Publish a jar")),
    reloadError && notice("bad", "The configuration did not reload; the last good one is still serving.", reloadError),
    namespaces.length > 0 ? h("div", "cards", cards) : !staged && nothingToShow(session),
    pager(offset, PAGE_SIZE, namespaces.length, (start) => `#/?offset=${start}`),
    others("Staged, with pins but no current version yet", staged),
    others("Deleted or retired, until a rollback or a publish brings them back", retired),
    unreadable && notice("bad", "This replica cannot read some namespaces; its log says why.", unreadable.join(", ")),
  ];
}
