// The upload that is under way. It belongs to no view, so the reader may look around meanwhile.

import { commit, StaleError, UnansweredError } from "../changes/commit.js";
import { refusal } from "../changes/outcome.js";
import { refName } from "../changes/record.js";
import { labelled } from "../classes/labels.js";
import { pathOf, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, shortId, size } from "../lib/format.js";
import { currentRoute, href, queryString, refresh, segment } from "../lib/routes.js";
import { showOutcome, showProgress } from "../parts/tray.js";
import { button, code, link, notice, warningList } from "../parts/widgets.js";

/** @typedef {{record: NamespaceRecord, ref: Ref, loader: string, file: File, query: Query}} Order */

/** What these show is of the past after an upload. The others follow by themselves, or hold the reader's work. */
const VIEWS_OF_SOURCES = ["", "loader", "publish"];

let isUnderWay = false;

addEventListener("beforeunload", (event) => isUnderWay && event.preventDefault());

/** A browser refuses to read a file that was written after it was chosen, and reports that as a network error.
 * @param {File} file */
async function wasRewritten(file) {
  return file.slice(0, 1).arrayBuffer().then(() => false, () => true);
}

/** @param {Order} order @param {Publication} publication */
function success({ record, ref }, { snapshot, previous, changed, warnings, shadowed_by: shadows }) {
  const [id, before] = [shortId(snapshot), previous ?? record.snapshot];
  return [
    changed
      ? notice("good", ref === null ? `Published ${id}.` : `Staged ${id} as @${ref}.`,
        before && before !== snapshot
          ? link(href(record.name, "diff", { from: shortId(before), to: id }), "See what changed")
          : link(href(refName(record, ref)), `Open ${refName(record, ref)}`),
        ref !== null && [" · ", link(href(record.name, "history"), "Go on to release it")])
      : notice("", "Nothing changed.", `${refName(record, ref)} has this very jar.`),
    shadows.map((shadow) => notice("warn",
      `${labelled(shadow).source}, in ${shadow.loader}, shadows ${count(shadow.names, "name")} of it,`,
      "such as ", code(shadow.example))),
    warningList(warnings),
  ];
}

/** @param {Order} order @returns {Promise<{outcome: Child, isFormSpent: boolean}>} */
async function send(order) {
  const { record, ref, loader, file, query } = order;
  const attempt = new AbortController();
  const { signal } = attempt;
  const [bar, words] = [h("progress", { max: 1, value: 0, "aria-label": "Upload" }), h("span", "muted", "starting…")];
  /** @param {number} fraction */
  function onProgress(fraction) {
    bar.value = fraction;
    fill(words, fraction < 1 ? `${size(fraction * file.size)} of ${size(file.size)}` : "the server is reading it…");
  }
  showProgress(h("div", "stack", h("p", "", code(file.name), ` to ${refName(record, ref)}: `, words), bar),
    button("Cancel", () => attempt.abort()));
  try {
    const path = `${pathOf(refName(record, ref), loader)}/sources/${segment(file.name)}${queryString(query)}`;
    /** @type {Publication} */
    const publication = await commit(record, signal, (headers) => upload(path, file, { headers, signal, onProgress }));
    return { outcome: success(order, publication), isFormSpent: true };
  } catch (error) {
    if (signal.aborted) {
      return { isFormSpent: false, outcome: notice("", "Cancelled.", error instanceof UnansweredError
        ? ["If the server had the whole file by then, it may still publish it: see ",
          link(href(record.name, "history"), "the timeline"), "."]
        : "Nothing was changed.") };
    }
    if (error instanceof UnansweredError && bar.value < 1 && await wasRewritten(file)) {
      return { isFormSpent: true, outcome: notice("bad", "The file has changed since you chose it.",
        `Nothing was published. Choose ${file.name} again.`) };
    }
    return { outcome: refusal(record.name, error), isFormSpent: error instanceof StaleError };
  }
}

/** @param {Order} order */
export async function publishJar(order) {
  if (isUnderWay) return showOutcome(notice("warn", "Another upload is under way.", "Wait for it, or cancel it."));
  isUnderWay = true;
  showOutcome();
  const { outcome, isFormSpent } = await send(order);
  isUnderWay = false;
  showProgress();
  showOutcome(outcome);
  const { ns, view } = currentRoute();
  if (isFormSpent && VIEWS_OF_SOURCES.includes(view) && ns.split("@")[0] === order.record.name) refresh();
}
