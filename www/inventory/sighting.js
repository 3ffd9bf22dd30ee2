// The places that a search names: a snapshot with its matches, or what could not be searched.

import { h } from "../lib/dom.js";
import { count, shortId } from "../lib/format.js";
import { href, resolveHref } from "../lib/routes.js";
import { code, fold, link, longList, row, tag } from "../parts/widgets.js";

const NAMES_SHOWN = 20;

/** Names in a line, of which the first few are in sight. @param {Child[]} names */
export function nameList(names) {
  const rest = names.slice(NAMES_SHOWN);
  return [
    h("ul", "names", names.slice(0, NAMES_SHOWN).map((name) => h("li", "", name))),
    rest.length > 0 && fold(`${rest.length} more`, () => longList(rest, (name) => row(name))),
  ];
}

/** @param {string[]} instances */
function instanceList(instances) {
  return h("div", "instances", h("p", "muted", `Last started by ${count(instances.length, "instance")}`),
    nameList(instances.map(code)));
}

/** A ref if there is one, since looking at an old snapshot by its id renews it. @param {Sighting} sighting */
function shownAs({ namespace, snapshot, current, pins }) {
  return current ? namespace : `${namespace}@${pins[0] ?? shortId(snapshot)}`;
}

/** @param {string} ns @param {Occurrence} match */
function matchRow(ns, { loader, source, location, library, embedded, relocated, class: name, entry }) {
  // No loader looks into a nested archive.
  const isServed = entry && location === source;
  const what = entry && code(name ?? entry);
  return row(
    h("span", "", link(href(ns, "loader", { name: loader }), code(`${loader}/${location}`)),
      what && h("span", "origin", isServed ? link(resolveHref(ns, loader, entry), what) : what)),
    relocated && tag("relocated", "warn"), embedded && tag("embedded"),
    library && code(`${library.group}:${library.artifact}:${library.version}`));
}

/** @param {Sighting} sighting */
export function sightingCard(sighting) {
  const { namespace, snapshot, current, pins, instances, matches } = sighting;
  const ns = shownAs(sighting);
  return h("li", "panel sighting",
    h("div", "tags", h("h2", "", link(href(ns), namespace)), h("span", "muted", code(shortId(snapshot))),
      current && tag("current", "good"),
      pins.map((pin) => link(href(`${namespace}@${pin}`), tag(`@${pin}`, "accent"))),
      !current && pins.length === 0 && tag("older")),
    longList(matches, (match) => matchRow(ns, match)),
    instances && instanceList(instances));
}

/** @param {Gap} gap */
export function gapRow({ namespace, snapshot, loader, location, reason, instances }) {
  const ns = snapshot ? `${namespace}@${shortId(snapshot)}` : namespace;
  const place = [ns, location && `${loader}/${location}`].filter(Boolean).join(" ");
  return row(h("div", "", place && [code(place), ": "], reason, instances?.length ? instanceList(instances) : null));
}
