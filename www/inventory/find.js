// Where a class or a library runs, in every namespace that the reader may see.

import { get, hasStatus } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { covers } from "../lib/model.js";
import { refresh } from "../lib/routes.js";
import { later, messageOf, signInButton, state } from "../parts/states.js";
import { code, field, fold, form, heading, link, longList, notice, row } from "../parts/widgets.js";
import { findHref } from "./address.js";
import { gapRow, nameList, sightingCard } from "./sighting.js";

const SIGHTINGS_SHOWN = 25;

/** @param {Whereabouts} first @param {Whereabouts} second @returns {Whereabouts} */
function joined(first, second) {
  return {
    ...second,
    namespaces: first.namespaces.concat(second.namespaces),
    snapshots: first.snapshots + second.snapshots,
    older: first.older + second.older,
    found: first.found.concat(second.found),
    unsearched: first.unsearched.concat(second.unsearched),
    similar: [...new Set(first.similar.concat(second.similar))].sort(),
    without_coordinates: { ...first.without_coordinates, ...second.without_coordinates },
  };
}

/** A later page that fails is one more gap, so that what was found before it is still told.
 * @param {Query} query @param {AbortSignal} signal */
async function allPages(query, signal) {
  /** @type {Whereabouts} */
  let report = await get("find", signal, query);
  while (report.next) {
    try {
      report = joined(report, await get("find", signal, { ...query, after: report.next }));
    } catch (error) {
      signal.throwIfAborted();
      report.unsearched.push({ reason: `the namespaces after ${report.next}: ${messageOf(error)}` });
      break;
    }
  }
  return report;
}

/** @param {Session} session */
function readsEverything(session) {
  return covers([...session.anonymous_read, ...session.read, ...session.publish], "*");
}

/** @param {Whereabouts} report @param {Session} session */
function verdict(report, session) {
  const { query, found, snapshots, namespaces, older, unsearched, similar, without_coordinates: unnamed } = report;
  const extent = [
    code(query), ` is in ${found.length ? number(found.length) : "none"} of the ${count(snapshots, "snapshot")} `,
    `searched. The search covered ${count(namespaces.length, "namespace")}.`,
  ];
  if (found.length > 0) return notice("accent", unsearched.length ? "Found, and there may be more." : "Found.", extent);
  if (unsearched.length > 0) return notice("warn", "The search is incomplete.", extent);
  if (similar.length > 0 || Object.keys(unnamed).length > 0) return notice("warn", "No exact match.", extent);
  return older === 0 && readsEverything(session)
    ? notice("good", "Not found.", extent)
    : notice("", "Not found in what was searched.", extent);
}

/** @param {Whereabouts} report @param {boolean} older */
function nearMisses({ query, similar }, older) {
  return similar.length > 0 && notice("warn",
    query.includes(":") ? "Other versions or like names are in use." : "These classes have a like name.",
    nameList(similar.map((name) => link(findHref(name, older), code(name)))));
}

/** What a search by coordinates cannot see. @param {Whereabouts} report */
function blindSpots({ query, snapshots, without_coordinates: unnamed }) {
  const [, artifact] = query.toLowerCase().split(":");
  const jars = Object.values(unnamed).sort();
  if (!artifact || snapshots === 0) return null;
  if (jars.length === 0) {
    return notice("", "A fat jar may have dropped a library's coordinates.",
      "To be sure, search for one of its classes too.");
  }
  const words = artifact.split(/[*?]/).filter(Boolean);
  const suggestive = jars.filter((name) =>
    words.length > 0 && words.every((word) => name.toLowerCase().includes(word)));
  return notice("warn", `${count(jars.length, "jar")} had no coordinates.`,
    "To cover those too, search for one of the library's classes.",
    suggestive.length > 0 && [h("p", "", "By name alone, these may be it:"), nameList(suggestive.map(code))],
    fold("All of them", () => longList(jars, (name) => row(code(name)))));
}

/** @param {Session} session */
function reach(session) {
  if (readsEverything(session)) return null;
  return session.token
    ? notice("", "Only the namespaces that your token may read were searched.")
    : h("div", "notice spread", h("strong", "", "Only the namespaces that anyone may read were searched."),
      signInButton());
}

/** @param {Page} page @param {string} q @param {boolean} older */
async function results({ session, signal }, q, older) {
  let report;
  try {
    report = await allPages({ q, older: older ? "true" : null }, signal);
  } catch (error) {
    if (!hasStatus(error, 400)) throw error;
    return notice("bad", "Nothing was searched:", messageOf(error).replace(/^q: /, ""));
  }
  const { found, unsearched, namespaces } = report;
  return [
    h("div", { class: "verdict", role: "status" }, verdict(report, session)),
    unsearched.length > 0 && h("div", "gaps",
      notice("warn", `${count(unsearched.length, "thing")} could not be searched.`, longList(unsearched, gapRow, 5))),
    found.length > 0 && h("div", "sightings", longList(found, sightingCard, SIGHTINGS_SHOWN)),
    nearMisses(report, older),
    blindSpots(report),
    report.older > 0 && notice("", `${count(report.older, "older snapshot")} went unsearched.`,
      "No instance is known to run one, but a JVM without a name of its own may. ",
      link(findHref(q, true), "Search older snapshots too")),
    reach(session),
    namespaces.length > 0 && fold("The namespaces that were searched", () => nameList(namespaces)),
  ];
}

/** @param {Page} page */
export function findView(page) {
  const q = page.params.get("q")?.trim() ?? "";
  const older = page.params.get("older") === "true";
  const input = h("input", { name: "q", type: "search", value: q, required: true, spellcheck: "false",
    autocapitalize: "off", "data-focus": !q });
  const box = h("input", { name: "older", type: "checkbox", checked: older });
  function search() {
    const before = location.hash;
    location.hash = findHref(input.value.trim(), box.checked);
    if (location.hash === before) refresh();
  }
  return [
    heading("Find", "Where a class or a library runs, in every namespace, and in shaded and nested jars too."),
    form("controls search find", search, field("Class, or GROUP:ARTIFACT[:VERSION]", input),
      h("label", "choice", box, "Older snapshots too"), h("button", "primary", "Find")),
    q ? later("Reading every jar…", results(page, q, older), page.signal)
      : state("Search by a class as well as by coordinates",
        ["Some jars have no coordinates, but the class is there either way. Coordinates may have * and ?, as in ",
          link(findHref("*:log4j*"), code("*:log4j*")), ", and a class needs no package."]),
  ];
}
