// Asks how a name resolves.

import { get, pathOf } from "../lib/api.js";
import { segment } from "../lib/routes.js";

/** @param {string} ns @param {string} loader @param {string | number | null} [java] */
export function loaderPath(ns, loader, java) {
  return `${pathOf(ns, loader)}${java ? `;java=${segment(String(java))}` : ""}`;
}

/** @param {string} ns @param {string} loader @param {Query} question A name, a resource or q, and perhaps java.
 * @param {AbortSignal} signal @returns {Promise<Explanation>} */
export function explain(ns, loader, { java, ...question }, signal) {
  return get(`${loaderPath(ns, loader, java)}/explain`, signal, question);
}
