// Whether a snapshot has the fault that a JVM reported.

import { explain } from "../classes/explain.js";
import { explaining, hasCaller, lacksClass } from "../findings/matching.js";
import { get, pathOf } from "../lib/api.js";

/** The findings of the loaders that the JVM may have used. @param {Inquiry} inquiry @param {string} ns
 * @returns {Promise<Finding[]>} */
export async function findingsOf({ java, loaders, signal }, ns) {
  /** @type {Check} */
  const { findings } = await get(`${pathOf(ns)}/check`, signal, { java });
  // An absent package is one finding for all loaders.
  return findings.filter(({ kind, loader }) =>
    !loaders || !loader || kind === "missing-package" || loaders.includes(loader));
}

/** Null if that snapshot has no such loader. @param {Inquiry} inquiry @param {string} ns */
export async function resolutionIn({ name, asker, java, signal }, ns) {
  /** @type {Namespace} */
  const { loaders } = await get(pathOf(ns), signal);
  return loaders.some((loader) => loader.name === asker) ? explain(ns, asker, { name, java }, signal) : null;
}

/** The absence of a class is the fault, unless the JVM said something else of it. @param {Inquiry} inquiry */
export function mindsAbsence({ failure }) {
  return !failure || lacksClass(failure);
}

/** @param {Inquiry} inquiry @param {string} ns
 * @param {boolean} isAbsentHere Then its absence tells no snapshot from another; only code that needs it does. */
export async function hasFault(inquiry, ns, isAbsentHere) {
  if (!isAbsentHere && mindsAbsence(inquiry) && (await resolutionIn(inquiry, ns))?.found === false) {
    return true;
  }
  return Boolean(inquiry.failure && explaining(await findingsOf(inquiry, ns), inquiry.failure).length > 0);
}

/**
 * A test for the very fault that a finding stands for. A method may have been missing all along, and done no harm
 * until this caller came, or until the program could reach it.
 * @param {Inquiry} inquiry @param {Failure} failure @param {Finding} finding
 * @returns {(ns: string) => Promise<boolean>}
 */
export function testFor(inquiry, failure, finding) {
  const caller = hasCaller(finding, failure.caller) && failure.caller;
  return async (ns) => explaining(await findingsOf(inquiry, ns), failure).some((other) =>
    (finding.severity !== "error" || other.severity === "error") &&
    (!caller || other.more_callers || hasCaller(other, caller)));
}
