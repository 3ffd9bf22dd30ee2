// The version that brought a fault: the oldest of the unbroken run, in a snapshot's lineage, that has it.

import { byline, deed, provenance } from "../changes/entry.js";
import { isMove, MOST_ENTRIES, readRecord, refName, snapshotAt } from "../changes/record.js";
import { hasStatus } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, shortId } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { later } from "../parts/states.js";
import { button, buttonLink } from "../parts/widgets.js";

/** Each costs the server a check, which takes seconds on a large snapshot. */
const SNAPSHOTS_IN_A_SEARCH = 10;

/**
 * @typedef {object} Trait What to trace back.
 * @property {(ns: string) => Promise<boolean>} holdsIn
 * @property {boolean} isFault Only then is a rollback suggested.
 * @property {string} came Says that it came with the version below.
 * @property {string} stays Says that it holds, and goes on with "in every version…".
 * @property {string} [otherwise] If no version brought it, this is said in place of naming the oldest.
 */

/** @typedef {{at: number, end: "found" | "history" | "limit"}} Outcome */

/** Goes back from the move at `start`, which has the trait.
 * @param {Move[]} moves @param {number} start @param {(id: string) => Promise<boolean>} holdsIn
 * @param {Set<string>} known The snapshots that have it. @returns {Promise<Outcome>} */
async function search(moves, start, holdsIn, known) {
  const most = known.size + SNAPSHOTS_IN_A_SEARCH;
  for (let at = start; ; at++) {
    const [{ from }, before] = [moves[at], moves[at + 1]];
    // A snapshot that has expired leaves a gap.
    if (!before || before.deleted || (from && from !== before.snapshot)) return { at, end: "history" };
    if (known.has(before.snapshot)) continue;
    if (known.size === most) return { at, end: "limit" };
    try {
      if (!await holdsIn(before.snapshot)) return { at, end: "found" };
    } catch (error) {
      if (hasStatus(error, 404)) return { at, end: "history" };
      throw error;
    }
    known.add(before.snapshot);
  }
}

/**
 * The moves that led to a snapshot, newest first. They are those of one ref. A pin's first move follows the one that
 * brought its snapshot or, if it was a publish, the current version's of that time.
 * @param {NamespaceRecord} record @param {Ref} ref The one to prefer. @param {string} snapshot
 */
function lineageOf({ history }, ref, snapshot) {
  const all = /** @type {Move[]} */ (history.filter((entry) => isMove(entry) && entry.snapshot));
  const arrivals = all.filter((move) => move.snapshot === snapshot);
  const latest = arrivals.find(({ pin = null }) => pin === ref) ?? arrivals[0];
  if (!latest) return [];
  const lineage = [latest];
  for (const move of all.slice(all.indexOf(latest) + 1)) {
    const { pin, from, action, snapshot: id } = lineage[lineage.length - 1];
    if (from ? move.pin === pin : action === "pin" ? move.snapshot === id : !move.pin) lineage.push(move);
  }
  return lineage;
}

/** @param {NamespaceRecord} record @param {Move} move */
function blamed(record, move) {
  return [h("div", "version", deed(record, move), byline(move)),
    !["publish", "reload"].includes(move.action) && provenance(record, move.snapshot)];
}

/** @param {NamespacePage} page @param {Trait} trait @returns {Promise<Child>} */
export async function originOf({ ns, namespace: { name, snapshot, pins }, signal }, trait) {
  const selector = ns.slice(name.length + 1);
  const record = await readRecord(name, MOST_ENTRIES, signal);
  const moves = lineageOf(record, Object.hasOwn(pins, selector) ? selector : null, snapshot);
  if (moves.length === 0) return h("p", "muted", `This snapshot is not among the latest versions of ${name}.`);
  const ref = moves[0].pin ?? null;
  const known = new Set([snapshot]);

  /** The last version without the fault may be further back than a plain rollback goes. @param {Move} sound */
  function wayOut(sound) {
    const isPossible = trait.isFault && sound.pin === moves[0].pin && snapshotAt(record, ref) === snapshot &&
      (ref !== null || !record.configured);
    return isPossible && buttonLink(href(refName(record, ref), "history", { rollback: sound.snapshot }),
      `Roll back to ${shortId(sound.snapshot)}`, "primary");
  }

  /** @param {number} start @returns {Promise<Child>} */
  async function from(start) {
    const { at, end } = await search(moves, start, (id) => trait.holdsIn(`${name}@${id}`), known);
    if (end !== "found" && trait.otherwise) return h("p", "muted", trait.otherwise);
    /** @returns {void} */
    const further = () => result.replaceWith(later("Looking further back…", from(at), signal));
    const isAll = end === "history" && (at + 1 < moves.length || record.total === record.history.length);
    const sentence = end === "found" ? trait.came : isAll
      ? `${trait.stays} in every version, as far back as the history of ${name} is retained. The oldest is:`
      : `${trait.stays} in the last ${count(at + 1, "version")}, where the search stopped at its limit. ` +
        "The oldest of them is:";
    const sound = end === "found" && moves[at + 1];
    const result = h("div", "stack origin-of", h("p", "", sentence), blamed(record, moves[at]),
      h("div", "controls",
        sound && buttonLink(href(name, "diff", { from: shortId(sound.snapshot), to: shortId(moves[at].snapshot) }),
          "What it changed"),
        end === "limit" && button("Look further back", further),
        (sound && wayOut(sound)) || buttonLink(href(name, "history"), "See the releases")));
    return result;
  }
  return from(0);
}
