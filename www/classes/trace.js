// Lays an explanation's steps over the loaders' sources.

import { labelled, sourceLabel } from "./labels.js";

/**
 * A row of a loader in the picture of a resolution.
 * @typedef {object} Stop
 * @property {string} label
 * @property {"miss" | "hit" | "cached" | "shadowed" | "unreached"} state
 * @property {string} note
 * @property {number} [step] The index of the step that comes here.
 * @property {boolean} [isSource] The label is a source's name.
 */

/** @param {Source[]} sources @returns {{label: string, isSource: boolean}} */
function labelOf(sources) {
  if (sources.length === 0) return { label: "No sources", isSource: false };
  if (sources.length > 2) return { label: `${sources[0].name} and ${sources.length - 1} more`, isSource: true };
  return { label: sources.map((source) => source.name).join(", "), isSource: true };
}

/** Where a fruitless search from `first` ended. A JDK's sources are searched apart from the loader's own.
 * @param {Loader} loader @param {number} first @param {Step | undefined} next */
function endOfMiss(loader, first, next) {
  const jdkCount = loader.sources.filter((source) => source.jdk).length;
  const end = loader.parent && first < jdkCount ? jdkCount : loader.sources.length;
  const winner = next?.loader === loader.name ? loader.sources.findIndex(({ name }) => name === next.source) : -1;
  return winner > first ? Math.min(winner, end) : end;
}

/** The sources that the search never came to, with the shadowed copies picked out.
 * @param {Source[]} sources @param {Explanation["shadowed"]} copies @param {boolean} joined @returns {Stop[]} */
function stopsBeyond(sources, copies, joined) {
  if (sources.length === 0) return [];
  const copy = copies.find(({ source }) => source === sources[0].name);
  if (copy) {
    const note = joined ? "joined" : `shadowed, ${copy.identical ? "identical" : "differs"}`;
    return [{ ...labelOf([sources[0]]), state: "shadowed", note }, ...stopsBeyond(sources.slice(1), copies, joined)];
  }
  const next = sources.findIndex(({ name }) => copies.some(({ source }) => source === name));
  const end = next < 0 ? sources.length : next;
  return [
    { ...labelOf(sources.slice(0, end)), state: "unreached", note: "not reached" },
    ...stopsBeyond(sources.slice(end), copies, joined),
  ];
}

/** From here on, a source's label stands for its name. @param {Loader} loader @param {Explanation} explanation */
export function stopsOf(loader, { steps, shadowed, joined }) {
  return stopsByName(
    { ...loader, sources: loader.sources.map((source) => ({ ...source, name: sourceLabel(loader, source) })) },
    steps.map((step) => ({ ...step, source: step.source_label ?? step.source })),
    shadowed.map((copy) => ({ ...copy, ...labelled(copy) })), joined);
}

/** @param {Loader} loader @param {Step[]} steps @param {Explanation["shadowed"]} shadowed @param {boolean} joined */
function stopsByName(loader, steps, shadowed, joined) {
  /** @type {Stop[]} */
  const stops = [];
  let searched = 0;
  steps.forEach(({ loader: name, action, result, source = "" }, step) => {
    if (name !== loader.name) return;
    if (action === "cache") {
      const note = result === "hit" ? "resolved before" : "not here";
      stops.push({ label: "Cache", state: result === "hit" ? "cached" : "miss", note, step });
    } else if (action === "prohibited") {
      stops.push({ label: "Its own sources", state: "miss", note: "may not define java.*", step });
      searched = loader.sources.length;
    } else if (action === "sources") {
      const end = endOfMiss(loader, searched, steps[step + 1]);
      stops.push({ ...labelOf(loader.sources.slice(searched, end)), state: "miss", note: "not here", step });
      searched = end;
    } else if (action === "source") {
      stops.push({ label: source, isSource: true, state: "hit", note: "found", step });
      // A module or an agent is not among the sources.
      if (loader.sources.some((own) => own.name === source)) searched += 1;
    }
  });
  const copies = shadowed.filter((copy) => copy.loader === loader.name);
  return [...stops, ...stopsBeyond(loader.sources.slice(searched), copies, joined)];
}

/** Each passage from one loader to another. `step` asks for it if `asks`; otherwise it is the first step after it.
 * @param {Step[]} steps */
export function hopsOf(steps) {
  return steps.slice(1).flatMap(({ loader: to }, before) => {
    const { loader: from, result } = steps[before];
    const asks = result === "asked";
    return from === to ? [] : [{ from, to, asks, step: asks ? before : before + 1 }];
  });
}
