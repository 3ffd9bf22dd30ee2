// The version that brought a fault: the oldest of the unbroken run, in a ref's history, that has it.

import { byline, deed } from "../changes/entry.js";
import { get, hasStatus, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, shortId } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { later } from "../parts/states.js";
import { button, buttonLink } from "../parts/widgets.js";

/** Each costs the server a check, which takes seconds on a large snapshot. */
const SNAPSHOTS_IN_A_SEARCH = 10;
const MOVES_READ = 200;

/**
 * @typedef {object} Trait What to trace back.
 * @property {(ns: string) => Promise<boolean>} holdsIn
 * @property {boolean} isFault Only then is a rollback suggested.
 * @property {string} came Says that it came with the version below.
 * @property {string} stays Says that it holds, and goes on with "in every version…".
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

/** @param {NamespacePage} page @param {Trait} trait @returns {Promise<Child>} */
export async function originOf({ ns, namespace: { name, snapshot, pins }, signal }, trait) {
  const ref = Object.hasOwn(pins, ns.slice(name.length + 1)) ? ns : name;
  /** @type {RefHistory} */
  const record = await get(`${pathOf(ref)}/history`, signal, { limit: MOVES_READ });
  const { history: moves, total } = record;
  const first = moves.findIndex((move) => move.snapshot === snapshot);
  if (first < 0) return h("p", "muted", `This snapshot is not among the latest versions of ${ref}.`);
  const known = new Set([snapshot]);

  /** @param {number} start @returns {Promise<Child>} */
  async function from(start) {
    const { at, end } = await search(moves, start, (id) => trait.holdsIn(`${name}@${id}`), known);
    /** @returns {void} */
    const further = () => result.replaceWith(later("Looking further back…", from(at), signal));
    const isAll = end === "history" && (at + 1 < moves.length || total === moves.length);
    const sentence = end === "found" ? trait.came : isAll
      ? `${trait.stays} in every version, as far back as the history of ${ref} is retained. The oldest is:`
      : `${trait.stays} in the last ${count(at - first + 1, "version")}, where the search stopped at its limit. ` +
        "The oldest of them is:";
    const sides = end === "found" && { from: shortId(moves[at + 1].snapshot), to: shortId(moves[at].snapshot) };
    const result = h("div", "stack origin-of", h("p", "", sentence),
      h("div", "version", deed(record, moves[at]), byline(moves[at])),
      h("div", "controls",
        sides && buttonLink(href(name, "diff", sides), "What it changed"),
        end === "limit" && button("Look further back", further),
        buttonLink(href(ref, "history"), sides && trait.isFault ? "Roll back" : "See the releases")));
    return result;
  }
  return from(first);
}
