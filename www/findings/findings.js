// What a check finds, grouped by jar.

import { get, pathOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { groupBy } from "../lib/model.js";
import { href, rewrite } from "../lib/routes.js";
import { later, state } from "../parts/states.js";
import { field, fold, heading, longList, notice, placeOf, select } from "../parts/widgets.js";
import { findingRow, findingTags } from "./finding.js";

const GROUPS_OPEN = 3;
const PAGE_SIZE = 25;

/** @param {Finding[]} findings Those of one jar. @param {number} index */
function group(findings, index) {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return h("li", "panel group", fold([placeOf(findings[0]), findingTags(errors, findings.length - errors)],
    () => longList(findings, findingRow, PAGE_SIZE), index < GROUPS_OPEN));
}

/** @param {NamespacePage} page */
async function report({ ns, params, signal }) {
  /** @type {Check} */
  const check = await get(`${pathOf(ns)}/check`, signal);
  const checked = `${count(check.classes, "class", "classes")} checked`;
  const caveat = !check.jdk && notice("warn", "The server has no JDK.", "Whatever may be a JDK's is taken to exist.");
  if (check.findings.length === 0) return [caveat, state("No findings", `${checked}, and every reference links.`)];

  const texts = check.findings.map(({ message, error, target, from, source, loader }) =>
    [message, error, target, from, source, loader].join(" ").toLowerCase());
  const kinds = [...new Set(check.findings.map((finding) => finding.kind))].sort();
  const input = h("input", { name: "q", type: "search", value: params.get("q"), placeholder: "Class, member or jar" });
  const severity =
    select("severity", [["", "Any"], ["error", "Errors"], ["warning", "Warnings"]], params.get("severity"));
  const kind = select("kind", [["", "Any"], ...kinds], params.get("kind"));
  const results = h("div", "stack");

  function draw() {
    const q = input.value.trim().toLowerCase();
    const shown = check.findings.filter((finding, index) => texts[index].includes(q) &&
      ["", finding.severity].includes(severity.value) && ["", finding.kind].includes(kind.value));
    const groups = [...groupBy(shown, ({ loader, source }) => `${loader}/${source}`).values()];
    fill(results,
      h("p", { class: "muted", role: "status" },
        `${number(shown.length)} of ${count(check.findings.length, "finding")}; ${checked}`),
      shown.length > 0 ? longList(groups, group) : state("No finding matches", "Loosen the filters."));
  }
  function oninput() {
    rewrite(href(ns, "findings", { q: input.value, severity: severity.value, kind: kind.value }));
    draw();
  }
  draw();
  return [
    caveat,
    h("div", { class: "controls search", oninput, onchange: (event) => event.target !== input && oninput() },
      field("Filter", input), field("Severity", severity), field("Kind", kind)),
    results,
  ];
}

/** @param {NamespacePage} page */
export function findingsView(page) {
  return [
    heading("Findings", "What a JVM would throw as it links these jars. An error is one that the program can reach."),
    later("Linking every class. The first check of a large snapshot takes some seconds…", report(page), page.signal),
  ];
}
