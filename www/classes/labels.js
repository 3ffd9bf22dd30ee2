// What to call a source. A snapshot keeps no paths, so a/util.jar and b/util.jar both have the name util.jar.

import { groupBy } from "../lib/model.js";

/** @typedef {{name: string, jdk?: boolean}} Named */
/** @typedef {{sources?: Named[], module_path?: Named[], agents?: Named[]}} Holder */

/** @type {WeakMap<Holder, Map<string, Named[]>>} */
const namesakesIn = new WeakMap();

/** The source's name, numbered in search order if its loader has several of that name: "util.jar #2".
 * The server's reports number them alike, in `source_label`.
 * @param {Holder} loader As the API or a description gives it. @param {Named} source One of that very object's. */
export function sourceLabel(loader, source) {
  if (!namesakesIn.has(loader)) {
    const own = [loader.module_path, loader.sources, loader.agents].flatMap((list) => list ?? []);
    namesakesIn.set(loader, groupBy(own.filter(({ jdk }) => !jdk), ({ name }) => name));
  }
  const namesakes = namesakesIn.get(loader)?.get(source.name) ?? [];
  return namesakes.length > 1 && !source.jdk ? `${source.name} #${namesakes.indexOf(source) + 1}` : source.name;
}

/** A place from a report, with its source called by its label. @param {LabelledPlace} place @returns {Place} */
export function labelled({ loader, source, source_label: label }) {
  return { loader, source: label ?? source };
}
