// An entry of the log, in words.

import { h } from "../lib/dom.js";
import { shortId, time } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { code, link } from "../parts/widgets.js";
import { firstArrival } from "./record.js";

/** A link to it, unless it is not served. @param {NamespaceRecord} record @param {string} id */
export function snapshotLink({ name, retired, history }, id) {
  const isHidden = retired?.action === "delete" || history.some((entry) => entry.snapshot === id && entry.deleted);
  return isHidden ? code(shortId(id)) : link(href(`${name}@${shortId(id)}`), code(shortId(id)));
}

/** @param {NamespaceRecord} record @param {LogEntry} entry @param {Ref} [origin] The pin that was promoted. */
export function deed(record, { action, snapshot, from, pin, percent, attachment }, origin) {
  const [id, left] = [snapshot, from].map((each) => each && snapshotLink(record, each));
  const ref = pin && h("strong", "", `@${pin}`);
  /** @type {Record<string, Child>} */
  const words = {
    publish: ref ? ["Staged ", id, " as ", ref] : ["Published ", id],
    promote: ["Promoted ", id, origin && ` from @${origin}`, ref && [" to ", ref]],
    rollback: ["Rolled ", ref && [ref, " "], "back to ", id],
    reload: ["Loaded ", id, " from the configuration"],
    pin: left ? ["Moved ", ref, " from ", left, " to ", id] : ["Pinned ", id, " as ", ref],
    unpin: ["Removed ", ref, left && [", which was at ", left]],
    canary: percent ? ["Gave ", ref, ` to ${percent}% of the instances`] : ["Ended the canary of ", ref],
    attach: attachment?.kind === "signature" ? ["Added a signature to ", id] : ["Added a start-up archive to ", id],
    delete: "Deleted the namespace",
    retire: "Retired the namespace, which had left the configuration",
  };
  return h("p", "deed", words[action] ?? [`${action} `, attachment && `${attachment.kind} `, id]);
}

/** @param {LogEntry} entry */
export function byline({ actor, time: when, message }) {
  return h("p", "muted byline", `by ${actor} · `, h("time", { datetime: when }, time(when)),
    message && [" · ", h("q", "", message)]);
}

/** An id says little, so this says who made the snapshot, when and why.
 * @param {NamespaceRecord} record @param {string} id */
export function provenance(record, id) {
  const entry = firstArrival(record, id);
  return entry && h("div", "provenance", deed(record, entry), byline(entry));
}
