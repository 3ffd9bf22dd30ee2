// What one snapshot adds, replaces and removes, compared with another. Their descriptions are all that this takes.

import { sourceLabel } from "../classes/labels.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { code, fold, longList, tag } from "../parts/widgets.js";
import { readSnapshot } from "./record.js";

const ROLES = /** @type {const} */ ({ sources: "", module_path: "module", agents: "agent" });
const TONES = /** @type {const} */ ({ add: "good", replace: "warn", remove: "bad", change: "warn" });
const EDITS_SHOWN = 5;

/** A jar's name without its version, or the number that a browser gives a second download. @param {string} name */
export function stemOf(name) {
  return name.replace(/[-_]v?\d(?!.*[a-z]-\d+\.\d).*$|( \(\d+\))?\.\w+$/, "");
}

/** @param {DescribedLoader | undefined} loader */
export function sourcesOf(loader) {
  return [loader?.sources, loader?.module_path, loader?.agents].flatMap((sources) => sources ?? []);
}

/** Takes the pairs that agree in a key out of two sets.
 * @param {Set<DescribedSource>} before @param {Set<DescribedSource>} after
 * @param {(source: DescribedSource) => string} keyOf */
function takePairs(before, after, keyOf) {
  /** @type {Map<string, DescribedSource[]>} */
  const waiting = new Map();
  for (const old of before) waiting.set(keyOf(old), [...waiting.get(keyOf(old)) ?? [], old]);
  return [...after].flatMap((source) => {
    const old = waiting.get(keyOf(source))?.shift();
    if (!old) return [];
    before.delete(old);
    after.delete(source);
    return [{ old, source }];
  });
}

/** @param {string} loader @param {keyof typeof ROLES} role
 * @param {DescribedLoader | undefined} earlier @param {DescribedLoader | undefined} later @returns {Edit[]} */
function sourceEdits(loader, role, earlier, later) {
  const [from, to] = [earlier?.[role] ?? [], later?.[role] ?? []];
  const [before, after] = [new Set(from), new Set(to)];
  const kept = takePairs(before, after, ({ name, sha256 }) => `${sha256} ${name}`);
  const namesakes = takePairs(before, after, ({ name }) => name);
  const successors = takePairs(before, after, ({ name }) => stemOf(name));
  const pairs = [...kept, ...namesakes, ...successors];
  const oldPlaces = new Map(pairs.map(({ old, source }) => [source, from.indexOf(old)]));
  const order = to.flatMap((source) => oldPlaces.get(source) ?? []);
  const [was, is] = [earlier, later].map((holder) =>
    (/** @type {DescribedSource} */ source) => sourceLabel(holder ?? {}, source));
  /** @param {Edit["kind"]} kind @param {string} subject */
  const edit = (kind, subject) => ({ kind, loader, subject, note: ROLES[role] });
  return [
    ...[...before].map((old) => edit("remove", was(old))),
    ...namesakes.map(({ source }) => edit("replace", is(source))),
    ...successors.map(({ old, source }) => edit("replace", `${was(old)} → ${is(source)}`)),
    ...[...after].map((source) => edit("add", is(source))),
    ...pairs.filter(({ old, source }) => old.options !== source.options)
      .map(({ source }) => edit("change", `options of ${is(source)}`)),
    ...order.some((place, index) => place < order[index - 1]) ? [edit("change", "search order")] : [],
  ];
}

/** Only the names of settings are told, since a JVM option may hold a secret.
 * @param {string} loader @param {DescribedLoader | undefined} from @param {DescribedLoader | undefined} to
 * @returns {Edit[]} */
function loaderEdits(loader, from, to) {
  const roles = /** @type {(keyof typeof ROLES)[]} */ (Object.keys(ROLES));
  const edits = roles.flatMap((role) => sourceEdits(loader, role, from, to));
  if (!from || !to) return [{ kind: to ? "add" : "remove", loader, subject: "the loader" }, ...edits];
  const settings = Object.keys({ ...from, ...to })
    .filter((key) => !(key in ROLES) && JSON.stringify(from[key]) !== JSON.stringify(to[key]));
  return [...edits, ...settings.map((subject) => /** @type {Edit} */ ({ kind: "change", loader, subject }))];
}

/** @param {DescribedLoader[]} from @param {DescribedLoader[]} to */
function editsBetween(from, to) {
  const [before, after] = [from, to].map((loaders) => new Map(loaders.map((loader) => [loader.name, loader])));
  return [...new Set([...after.keys(), ...before.keys()])]
    .flatMap((name) => loaderEdits(name, before.get(name), after.get(name)));
}

/** @param {Edit} edit */
function editRow({ kind, loader, subject, note }) {
  return h("li", "edit", tag(kind, TONES[kind]), " ",
    h("span", "", code(subject), " ", h("span", "muted", `in ${loader}`, note && `, ${note}`)));
}

/** @param {Edit[]} edits */
export function editList(edits) {
  const shown = edits.length > EDITS_SHOWN + 1 ? EDITS_SHOWN : edits.length;
  return h("div", "edits", h("ul", "", edits.slice(0, shown).map(editRow)),
    edits.length > shown &&
      fold(`and ${number(edits.length - shown)} more`, () => longList(edits.slice(shown), editRow)));
}

/** @param {RecordPage} page @param {string | null | undefined} from Nothing for a first version. @param {string} to */
export async function editsOfMove(page, from, to) {
  const [before, after] = await Promise.all([from ? readSnapshot(page, from) : null, readSnapshot(page, to)]);
  const { loaders } = after.description;
  // The standard loaders are always there, so a first version adds only what they hold.
  return editsBetween(before?.description.loaders ?? loaders.slice(0, 3).map((loader) =>
    ({ ...loader, sources: [], module_path: [], agents: [] })), loaders);
}
