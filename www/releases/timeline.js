// Every move of every ref, newest first, with what it changed.

import { editList, editsOfMove } from "../changes/edits.js";
import { byline, deed } from "../changes/entry.js";
import { isMove, snapshotAt } from "../changes/record.js";
import { hasStatus } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { shortId } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { aside } from "../parts/states.js";
import { button, buttonLink, tag } from "../parts/widgets.js";
import { askToPin, askToRollBack } from "./actions.js";
import { hueOf, rowsOf } from "./lanes.js";
import { seals } from "./refs.js";

/** @param {import("./lanes.js").Crossing[]} crossings @param {LogEntry} entry */
function rails(crossings, entry) {
  const ends = crossings.flatMap(({ isMoved, isOrigin }, lane) => (isMoved || isOrigin ? [lane] : []));
  const [first, last] = [ends[0], ends[ends.length - 1]];
  const shape = !isMove(entry) ? "share" : entry.snapshot ? "" : "end";
  return h("div", { class: "rails", "aria-hidden": "true" }, crossings.map(({ above, below, isMoved }, lane) =>
    h("span", `rail lane-${lane}`, above && h("i", `above ${above}`), below && h("i", `below ${below}`),
      first <= lane && lane < last && h("i", "bridge"), isMoved && h("i", `stop-mark ${shape}`))));
}

/** @param {RecordPage} page @param {string | null | undefined} base @param {string} snapshot */
async function changes(page, base, snapshot) {
  try {
    return editList(await editsOfMove(page, base, snapshot));
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    return h("p", "muted byline", "The version before it is no longer kept.");
  }
}

/** @param {ReleasesPage} page @param {LogEntry} entry @param {string | null | undefined} base */
function actions(page, entry, base) {
  const { record, mayChange } = page;
  const ref = entry.pin ?? null;
  const [now, isDeleted] = [snapshotAt(record, ref), record.retired?.action === "delete"];
  const target = entry.snapshot ?? (now ? null : entry.from);
  const mayMove = mayChange && (ref === null ? !record.configured : !isDeleted);
  const isServed = !entry.deleted && !isDeleted;
  return h("div", "controls",
    entry.snapshot && base && base !== entry.snapshot && isServed &&
      buttonLink(href(record.name, "diff", { from: shortId(base), to: shortId(entry.snapshot) }), "Changes", "small"),
    mayMove && target && target !== now && (now || !entry.snapshot) &&
      button(!now ? "Bring back" : ref === null ? "Roll back to this" : "Roll the pin back to this",
        () => askToRollBack(page, ref, target), "small"),
    mayChange && !isDeleted && entry.snapshot && target && button("Pin", () => askToPin(page, target), "small"));
}

/** @param {ReleasesPage} page @param {NamespaceRecord} log The page's record, or the current version's part of it.
 * @param {Ref[]} lanes */
export function timeline(page, log, lanes) {
  const { record } = page;
  const seen = new Set();
  return h("ol", "timeline", rowsOf(log, lanes).map(({ entry, crossings, origin, base }) => {
    const { snapshot, pin = null } = entry;
    const isLatest = isMove(entry) && !seen.has(pin) && seen.add(pin);
    const isNewPin = entry.action === "pin" && !entry.from;
    return h("li", { class: "event", "data-snapshot": snapshot, "data-action": entry.action }, rails(crossings, entry),
      h("div", "story",
        h("div", "tags", deed(record, entry, origin),
          isLatest && snapshot && h("span", `tag ${hueOf(lanes, pin)}`, pin === null ? "current" : `@${pin} now`),
          entry.deleted && tag("deleted"), isMove(entry) && snapshot && seals(page, snapshot)),
        byline(entry),
        isMove(entry) && snapshot && !isNewPin && base !== snapshot && aside(changes(page, base, snapshot))),
      isMove(entry) && actions(page, entry, isNewPin ? null : base));
  }));
}
