// Other snapshots that the JVM which failed may be running.

import { get, hasStatus, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, shortId } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { code, link, notice } from "../parts/widgets.js";
import { readFleet } from "../releases/fleet.js";
import { hasFault } from "./fault.js";

const MOST_SNAPSHOTS = 10;
const EARLIER_VERSIONS = 3;

/** The likeliest first, each snapshot once, and not the page's own. @param {NamespacePage} page */
async function candidatesOf(page) {
  const { namespace: { name, snapshot }, signal } = page;
  /** @type {[RefHistory, Fleet | null]} */
  const [refs, fleet] = await Promise.all([
    get(`${pathOf(name)}/history`, signal, { limit: EARLIER_VERSIONS + 1 }), readFleet(page, name)]);
  const unnamed = fleet?.snapshots.filter(({ current, pins }) => !current && pins.length === 0) ?? [];
  const ofPin = (/** @type {string} */ pin, role = "a pin") => ({ ns: `${name}@${pin}`, id: refs.pins[pin], role });
  const all = [
    ...(refs.canary ? [ofPin(refs.canary.pin, `the canary, with ${refs.canary.percent}% of the instances`)] : []),
    ...(refs.snapshot ? [{ ns: name, id: refs.snapshot, role: "the current snapshot" }] : []),
    ...unnamed.map(({ snapshot: id, instances }) =>
      ({ ns: `${name}@${shortId(id)}`, id, role: `which ${count(instances, "instance")} last started` })),
    ...Object.keys(refs.pins).map((pin) => ofPin(pin)),
    ...refs.history.filter(({ deleted }) => !deleted)
      .map(({ snapshot: id }) => ({ ns: `${name}@${shortId(id)}`, id, role: "an earlier version" })),
  ];
  const seen = new Set([snapshot]);
  return all.filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** @param {NamespacePage} page @param {Inquiry} inquiry @param {boolean} isAbsent @returns {Promise<Child>} */
export async function elsewhere(page, inquiry, isAbsent) {
  const candidates = await candidatesOf(page);
  const examined = candidates.slice(0, MOST_SNAPSHOTS);
  const faulty = [];
  for (const candidate of examined) {
    const isFaulty = await hasFault(inquiry, `${page.namespace.name}@${candidate.id}`, isAbsent).catch((error) => {
      if (!hasStatus(error, 404)) throw error;
    });
    if (isFaulty) faulty.push(candidate);
  }
  const skipped = candidates.length - examined.length;
  const limit = skipped > 0 && ` The search stopped at its limit, and left out ${count(skipped, "snapshot")}.`;
  if (faulty.length === 0) {
    return examined.length > 0 && !isAbsent && h("p", "muted",
      `Nor does it show in the pins or the last versions (${count(examined.length, "other snapshot")}).`, limit);
  }
  return notice("warn", "The JVM that failed may run another snapshot.",
    isAbsent ? "These have code that needs the class:" : "These have the fault:",
    h("ul", "elsewhere", faulty.map(({ ns, role }) =>
      h("li", "", link(href(ns, "diagnose", Object.fromEntries(page.params)), code(ns)), `, ${role}`))), limit);
}
