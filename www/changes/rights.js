// Whether the reader may change a namespace, and if not, why.

import { covers } from "../lib/model.js";

/** A title and advice, or null if nothing is in the way. @param {Session} session
 * @param {string} [name] Without it, any namespace will do. @returns {[string, string] | null} */
export function obstacleTo({ writable, token, publish }, name) {
  if (!writable) return ["This server keeps no data", "Start it with --data to publish, and to keep a history."];
  if (!token) return ["Sign in to make changes", "It takes a token that may publish here."];
  if (publish.length === 0) return ["This token is read-only", `${token} may not publish. Sign in with one that may.`];
  if (name && !covers(publish, name)) {
    return ["This token is read-only here", `${token} may publish only to ${publish.join(", ")}.`];
  }
  return null;
}
