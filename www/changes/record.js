// Reading a namespace's refs, log and snapshots.

import { get, hasStatus, pathOf } from "../lib/api.js";

/** As many as the server gives at once. */
export const MOST_ENTRIES = 1000;

/** @param {string} name @param {number} entries How much of the log. @param {AbortSignal} signal
 * @returns {Promise<NamespaceRecord>} */
export async function readRecord(name, entries, signal) {
  try {
    return await get(`${pathOf(name)}/history`, signal, { all: "true", limit: String(entries) });
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    return { name, revision: 0, configured: false, snapshot: null, rollback_to: null, pins: {}, canary: null,
      trusted_keys: [], retention_days: 0, total: 0, history: [] };
  }
}

/** Signatures and archives come and go, so an answer holds for one record.
 * @type {WeakMap<NamespaceRecord, Map<string, Promise<Snapshot>>>} */
const snapshots = new WeakMap();

/** @param {RecordPage} page @param {string} id */
export function readSnapshot({ record, signal }, id) {
  const known = snapshots.get(record) ?? new Map();
  snapshots.set(record, known);
  if (!known.has(id)) {
    const answer = get(`${pathOf(record.name)}/snapshots/${id}`, signal);
    known.set(id, answer);
    answer.catch(() => known.delete(id));
  }
  return /** @type {Promise<Snapshot>} */ (known.get(id));
}

/** A pin may be named `constructor`. @param {NamespaceRecord} record @param {Ref} ref */
export function snapshotAt({ snapshot, pins }, ref) {
  return ref === null ? snapshot : Object.hasOwn(pins, ref) ? pins[ref] : null;
}

/** @param {NamespaceRecord} record @param {string | null} id */
export function pinsAt({ pins }, id) {
  return Object.keys(pins).filter((pin) => pins[pin] === id);
}

/** As in a URL. @param {NamespaceRecord} record @param {Ref} ref */
export function refName({ name }, ref) {
  return ref === null ? name : `${name}@${ref}`;
}

/** @param {LogEntry} entry */
export function isMove({ percent, attachment }) {
  return percent === undefined && !attachment;
}

/** The entry that first brought a snapshot, as far as the log is at hand. It has the author's own message.
 * @param {NamespaceRecord} record @param {string} id */
export function firstArrival({ history }, id) {
  return history.findLast(({ snapshot, action }) => snapshot === id && ["publish", "reload"].includes(action));
}

/** Whether the current version has moved on since the pin did, so that the pin may hold what was given up.
 * @param {NamespaceRecord} record @param {string} pin */
export function isBehind(record, pin) {
  const latest = record.history.find((entry) => isMove(entry) && (entry.pin ?? pin) === pin);
  return Boolean(record.snapshot) && ![null, record.snapshot].includes(snapshotAt(record, pin)) && latest?.pin !== pin;
}
