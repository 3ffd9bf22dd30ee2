// The log as lanes, one for each ref, that run down from the present.

import { isMove, snapshotAt } from "../changes/record.js";

/** The current version's, and one for each colour of a pin. */
const MOST_LANES = 5;

/**
 * What one row of the timeline shows of one lane. "Above" is just after the entry, and "below" just before it.
 * @typedef {object} Crossing
 * @property {"" | "line" | "canary"} above
 * @property {"" | "line" | "canary"} below
 * @property {boolean} isMoved The entry is about this ref.
 * @property {boolean} isOrigin It takes its snapshot from this ref.
 */

/** The canary's pin has a lane, and then the pins that moved last. @param {NamespaceRecord} record @returns {Ref[]} */
export function lanesOf({ canary, history, pins }) {
  const named = [canary?.pin, ...history.map(({ pin }) => pin), ...Object.keys(pins)];
  return [null, ...new Set(named.filter((pin) => pin !== undefined))].slice(0, MOST_LANES);
}

/** The class that gives a ref its colour. @param {Ref[]} lanes @param {Ref} ref */
export function hueOf(lanes, ref) {
  return lanes.includes(ref) ? `lane-${lanes.indexOf(ref)}` : "lane-none";
}

/** The canary's pin before an entry that set a share. An end tells it, and otherwise the entry before does.
 * @param {LogEntry} entry @param {LogEntry[]} older */
function canaryBefore(entry, older) {
  const wasOn = entry.percent === 0 || older.find(({ percent }) => percent !== undefined)?.percent;
  return wasOn ? entry.pin : undefined;
}

/** Undoes the entries one by one. `base` is the snapshot that an entry's own was made from, or took the place of.
 * @param {NamespaceRecord} record @param {Ref[]} lanes */
export function rowsOf(record, lanes) {
  const places = new Map(lanes.map((ref) => [ref, snapshotAt(record, ref)]));
  let canary = record.canary?.pin;
  const strokes = () => lanes.map((ref) => (!places.get(ref) ? "" : ref === canary ? "canary" : "line"));
  return record.history.map((entry, index) => {
    const [ref, above] = [entry.pin ?? null, strokes()];
    if (isMove(entry)) places.set(ref, entry.from ?? null);
    if (entry.percent !== undefined) canary = canaryBefore(entry, record.history.slice(index + 1));
    const below = strokes();
    const origin = ["promote", "pin"].includes(entry.action) &&
      lanes.findIndex((other) => other !== ref && places.get(other) === entry.snapshot);
    /** @type {Crossing[]} */
    const crossings = lanes.map((other, lane) =>
      ({ above: above[lane], below: below[lane], isMoved: other === ref && !entry.attachment,
        isOrigin: lane === origin }));
    return { entry, crossings, origin: origin === false ? undefined : lanes[origin],
      base: entry.from ?? places.get(null) };
  });
}
