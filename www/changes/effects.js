// What a change does to those who start by a ref. Warnings come before lists, which may not fit on the screen.

import { h } from "../lib/dom.js";
import { shortId } from "../lib/format.js";
import { aside } from "../parts/states.js";
import { code, notice } from "../parts/widgets.js";
import { editList, editsOfMove } from "./edits.js";
import { provenance } from "./entry.js";
import { readSnapshot, refName, snapshotAt } from "./record.js";

/** @param {string} id */
export function idOf(id) {
  return code(shortId(id));
}

/** @param {NamespaceRecord} record @param {Ref} ref */
function audienceOf(record, ref) {
  return h("p", "muted", "Instances that start by ", code(refName(record, ref)),
    " get it at their next start, and plugin hosts at once.");
}

/** @param {NamespaceRecord} record @param {Ref} ref
 * @param {boolean} isVerdict A rollback or a promotion, which ends the canary of its pin. */
export function effectOnCanary({ canary }, ref, isVerdict) {
  if (!canary || (ref !== null && ref !== canary.pin)) return null;
  return ref === null || isVerdict
    ? notice("warn", `This ends the canary of @${canary.pin},`, `which is at ${canary.percent}%.`)
    : notice("warn", `The canary follows @${ref},`, `so ${canary.percent}% of the instances get this too.`);
}

/** The signatures and archives that go. @param {RecordPage} page @param {string | null} from
 * @param {string | null} to Null for a snapshot that is yet to be made, and so has neither. */
function losses(page, from, to) {
  const keys = page.record.trusted_keys;
  const read = (/** @type {string | null} */ id) => (id ? readSnapshot(page, id) : { signed_by: [], archives: [] });
  return aside(Promise.all([read(from), read(to)]).then(([before, after]) => [
    keys.length > 0 && !after.signed_by.some((key) => keys.includes(key))
      ? notice("bad", "No trusted key has signed it,", "so the server will refuse this. Run classd sign first.")
      : before.signed_by.length > 0 && after.signed_by.length === 0 &&
        notice("warn", "It is not signed,", "so a client that trusts a key will refuse to start it."),
    before.archives.length > 0 && after.archives.length === 0 &&
      h("p", "muted", "It has no start-up archive, so it starts more slowly until ", code("classd train"), " has run."),
  ]));
}

/** What those who have `from` will get instead. @param {RecordPage} page @param {string | null} from
 * @param {string} to */
export function contrast(page, from, to) {
  return from !== to && [
    losses(page, from, to),
    provenance(page.record, to),
    from && aside(editsOfMove(page, from, to).then(editList), "Comparing…"),
  ];
}

/** @param {RecordPage} page @param {Ref} ref @param {string} to @param {boolean} isVerdict @param {Child} [warnings] */
export function effectsOfMove(page, ref, to, isVerdict, warnings) {
  const { record } = page;
  const [name, from] = [code(refName(record, ref)), snapshotAt(record, ref)];
  if (from === to) return h("p", "", name, " is at ", idOf(to), " already.");
  return [
    h("p", "", name, from ? [" moves from ", idOf(from), " to "] : " will stand for ", idOf(to), "."),
    warnings,
    effectOnCanary(record, ref, isVerdict),
    contrast(page, from, to),
    audienceOf(record, ref),
  ];
}

/** For a new snapshot that is made from the ref's. @param {RecordPage} page @param {Ref} ref @param {Edit[]} edits */
export function effectsOfEdits(page, ref, edits) {
  const { record } = page;
  return [effectOnCanary(record, ref, false), losses(page, snapshotAt(record, ref) ?? record.snapshot, null),
    editList(edits), audienceOf(record, ref)];
}
