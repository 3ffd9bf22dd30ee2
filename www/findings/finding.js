// One finding of a check.

import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { code, fold, link, longList, tag } from "../parts/widgets.js";
import { classOfCaller } from "./matching.js";

const CALLERS_UNFOLDED = 5;
const CALLERS_IN_A_PAGE = 50;

/**
 * @typedef {object} RowOptions
 * @property {string} [ns] The snapshot that has the finding, as in a URL. Without it, nothing is a link.
 * @property {(caller: string) => boolean} [isSought] These callers are marked, and come first.
 * @property {boolean} [isOpen] Even a long list of callers is unfolded.
 * @property {Child} [place] Where it is, unless a heading says so.
 */

/** @param {Finding} finding @param {string} name @param {string} text @param {string} [ns] */
function classLink({ kind, loader }, name, text, ns) {
  if (!ns) return code(text);
  // The callers of an absent package may be in any loader.
  const isAnywhere = kind === "missing-package";
  return link(isAnywhere ? href(ns, "classes", { q: name }) : href(ns, "resolve", { loader, name }), code(text));
}

/** @param {Finding} finding @param {RowOptions} options */
function callerList(finding, { ns, isSought = () => false, isOpen }) {
  const { callers, more_callers: isCut } = finding;
  if (callers.length === 0) return null;
  const sought = new Set(callers.filter(isSought));
  const list = () => [
    longList([...new Set([...sought, ...callers])], (caller) => {
      const label = classLink(finding, classOfCaller(caller), caller.replace("#", "."), ns);
      return h("li", "", "In ", sought.has(caller) ? h("mark", "", label) : label);
    }, CALLERS_IN_A_PAGE),
    isCut && h("p", "muted", `There are more than these ${number(callers.length)}, past the limit of a check.`),
  ];
  const summary = `In ${isCut ? "more than " : ""}${count(callers.length, "place")}`;
  const isFolded = callers.length > CALLERS_UNFOLDED && !isOpen && sought.size === 0;
  return h("div", "callers", isFolded ? fold(summary, list) : list());
}

/** @param {Finding} finding @param {RowOptions} [options] */
export function findingRow(finding, options = {}) {
  const { severity, kind, error, message, cure, reach, count: faults, class: name } = finding;
  const facts = [kind, reach, faults > 1 && count(faults, "fault")].filter(Boolean).join(" · ");
  return h("li", "finding", tag(severity, severity === "error" ? "bad" : "warn"),
    h("div", "",
      h("p", "", error && h("strong", "", `${error}: `), message),
      h("p", "muted", options.place && [options.place, " · "],
        options.ns && name && ["About ", classLink(finding, name, name, options.ns), " · "], facts),
      callerList(finding, options),
      cure && h("p", "cure", h("strong", "", "Cure: "), cure)));
}

/** @param {number} errors @param {number} warnings */
export function findingTags(errors, warnings) {
  return h("span", "tags", errors > 0 && tag(count(errors, "error"), "bad"),
    warnings > 0 && tag(count(warnings, "warning"), "warn"), errors + warnings === 0 && tag("none", "good"));
}
