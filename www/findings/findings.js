// What a check finds, grouped by jar.

import { labelled } from "../classes/labels.js";
import { get, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { groupBy } from "../lib/model.js";
import { href, rewrite } from "../lib/routes.js";
import { latestOnly } from "../lib/tasks.js";
import { later, settle, state } from "../parts/states.js";
import { field, fold, heading, longList, notice, placeOf, select } from "../parts/widgets.js";
import { filterOver } from "./filter.js";
import { findingRow, findingTags } from "./finding.js";

const GROUPS_OPEN = 3;
const PAGE_SIZE = 25;

/** @param {Finding[]} findings Those of one jar. @param {import("./finding.js").RowOptions} options
 * @param {boolean | null} isOpen Null for a group that cannot be folded. */
function group(findings, options, isOpen) {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const place = findings[0].source ? placeOf(labelled(findings[0])) : "At the start";
  const title = [place, findingTags(errors, findings.length - errors)];
  const list = () => longList(findings, (finding) => findingRow(finding, options), PAGE_SIZE);
  return h("li", "panel group",
    isOpen === null ? h("div", "", h("p", "title", title), list()) : fold(title, list, isOpen));
}

/** @param {NamespacePage} page */
async function report({ ns, exact, params, signal }) {
  /** @type {Check} */
  const check = await get(`${pathOf(exact)}/check`, signal);
  const checked = `${count(check.classes, "class", "classes")} checked`;
  const caveat = !check.jdk && notice("warn", "The server has no JDK.", "Whatever may be a JDK's is taken to exist.");
  if (check.findings.length === 0) return [caveat, state("No findings", `${checked}, and every reference links.`)];

  const filter = filterOver(exact, check.findings);
  const nextSignal = latestOnly(signal);
  const kinds = [...new Set(check.findings.map((finding) => finding.kind))].sort();
  const input = h("input", { name: "q", type: "search", value: params.get("q"),
    placeholder: "Class, member, jar or error" });
  const severity =
    select("severity", [["", "Any"], ["error", "Errors"], ["warning", "Warnings"]], params.get("severity"));
  const kind = select("kind", [["", "Any"], ...kinds], params.get("kind"));
  const results = h("div", "stack");

  /** @param {AbortSignal} latest */
  async function selection(latest) {
    const q = input.value.trim();
    const { findings, isSought } = await filter(q, latest);
    const shown = findings.filter((finding) =>
      ["", finding.severity].includes(severity.value) && ["", finding.kind].includes(kind.value));
    const groups = [...groupBy(shown, (finding) => `${finding.loader}/${labelled(finding).source}`).values()];
    const isFiltered = Boolean(q || severity.value || kind.value);
    return [
      h("p", { class: "muted", role: "status" },
        `${number(shown.length)} of ${count(check.findings.length, "finding")}; ${checked}`),
      shown.length === 0 ? state("No finding matches", "Loosen the filters.") : longList(groups,
        (each, index) => group(each, { ns, isSought }, isFiltered ? null : index < GROUPS_OPEN), PAGE_SIZE),
    ];
  }
  function draw() {
    const latest = nextSignal();
    return settle(results, selection(latest), latest);
  }
  function oninput() {
    rewrite(href(ns, "findings", { q: input.value, severity: severity.value, kind: kind.value }));
    draw();
  }
  await draw();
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
