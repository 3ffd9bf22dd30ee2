// Every change that the console makes goes through here, and is made only on the state that the page showed. So a
// second attempt at one that went through is refused too.

import { GONE, hasStatus } from "../lib/api.js";
import { readRecord } from "./record.js";

const ENTRIES_TOLD = 5;
const ATTEMPTS = 3;

export class StaleError extends Error {
  /** @param {NamespaceRecord} record As it is now. @param {LogEntry[]} news */
  constructor(record, news) {
    super(`${record.name} has changed since this page showed it.`);
    this.record = record;
    this.news = news;
  }
}

/** The change was sent, and no answer came. */
export class UnansweredError extends Error {}

/** @param {NamespaceRecord} record */
function stateOf({ snapshot, pins, canary, configured, trusted_keys: keys }) {
  return JSON.stringify([snapshot, Object.entries(pins).sort(), canary, configured, keys]);
}

/** The revision also rises when the server collects or renews old snapshots, which no reader would call a change.
 * @param {NamespaceRecord} shown @param {NamespaceRecord} now */
export function hasChanged(shown, now) {
  return (now.history[0]?.revision ?? 0) > shown.revision || stateOf(now) !== stateOf(shown);
}

/**
 * Sends a change on the condition that the namespace is still at the revision that this has just compared.
 * @template T
 * @param {NamespaceRecord} shown @param {AbortSignal} signal
 * @param {(headers: Record<string, string>) => Promise<T>} send
 */
export async function commit(shown, signal, send) {
  for (let attempt = 1; ; attempt++) {
    const now = await readRecord(shown.name, ENTRIES_TOLD, signal);
    if (hasChanged(shown, now)) {
      throw new StaleError(now, now.history.filter(({ revision }) => revision > shown.revision));
    }
    try {
      return await send({ "If-Match": `"${now.revision}"` });
    } catch (error) {
      if (signal.aborted || hasStatus(error, GONE)) throw new UnansweredError();
      if (!hasStatus(error, 412) || attempt === ATTEMPTS) throw error;
    }
  }
}
