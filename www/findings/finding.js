// One finding of a check.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { code, tag } from "../parts/widgets.js";

/** @param {Finding} finding */
export function findingRow({ severity, kind, error, message, from, cure, reach, count: faults }) {
  const facts = [kind, reach, faults > 1 && count(faults, "fault")].filter(Boolean).join(" · ");
  return h("li", "finding", tag(severity, severity === "error" ? "bad" : "warn"),
    h("div", "",
      h("p", "", error && h("strong", "", `${error}: `), message),
      h("p", "muted", from && ["In ", code(from), " · "], facts),
      cure && h("p", "cure", h("strong", "", "Cure: "), cure)));
}

/** @param {number} errors @param {number} warnings */
export function findingTags(errors, warnings) {
  return h("span", "tags", errors > 0 && tag(count(errors, "error"), "bad"),
    warnings > 0 && tag(count(warnings, "warning"), "warn"), errors + warnings === 0 && tag("none", "good"));
}
