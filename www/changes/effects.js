// What moving a ref does to those who start by it.

import { h } from "../lib/dom.js";
import { shortId } from "../lib/format.js";
import { aside } from "../parts/states.js";
import { code, notice } from "../parts/widgets.js";
import { editList, editsOfMove } from "./edits.js";
import { readSnapshot, refName, snapshotAt } from "./record.js";

/** @param {string} id */
export function idOf(id) {
  return code(shortId(id));
}

/** @param {NamespaceRecord} record @param {Ref} ref */
export function audienceOf(record, ref) {
  return h("p", "", "Instances that start by ", code(refName(record, ref)),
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

/** @param {RecordPage} page @param {string | null} from @param {string} to */
async function losses(page, from, to) {
  const [before, after] = await Promise.all([from ? readSnapshot(page, from) : null, readSnapshot(page, to)]);
  const keys = page.record.trusted_keys;
  const isRefused = keys.length > 0 && !after.signed_by.some((key) => keys.includes(key));
  return [
    isRefused ? notice("bad", "No trusted key has signed it,", "so the server will refuse this. Run classd sign first.")
      : !!before?.signed_by.length && !after.signed_by.length &&
        notice("warn", "It is not signed,", "so a client that trusts a key will refuse to start it."),
    !!before?.archives.length && !after.archives.length &&
      h("p", "muted", "It has no start-up archive, so it starts more slowly until you run ", code("classd train"), "."),
  ];
}

/** What those who have `from` will get instead. @param {RecordPage} page @param {string | null} from
 * @param {string} to */
export function contrast(page, from, to) {
  return from !== to && aside(Promise.all([editsOfMove(page, from, to), losses(page, from, to)])
    .then(([edits, notices]) => h("div", "stack", editList(edits), notices)), "Comparing…");
}

/** @param {RecordPage} page @param {Ref} ref @param {string} to @param {boolean} isVerdict */
export function effectsOfMove(page, ref, to, isVerdict) {
  const { record } = page;
  const [name, from] = [code(refName(record, ref)), snapshotAt(record, ref)];
  if (from === to) return h("p", "", name, " is at ", idOf(to), " already.");
  return [
    h("p", "", name, from ? [" moves from ", idOf(from), " to "] : " will stand for ", idOf(to), "."),
    from && contrast(page, from, to),
    audienceOf(record, ref),
    effectOnCanary(record, ref, isVerdict),
  ];
}
