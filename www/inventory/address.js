// The address of a search across namespaces.

import { queryString } from "../lib/routes.js";

/** @param {string} [q] A class, or GROUP:ARTIFACT[:VERSION]. @param {boolean} [older] */
export function findHref(q, older = false) {
  return `#/find${queryString({ q, older: older ? "true" : null }).replaceAll("%3A", ":")}`;
}
