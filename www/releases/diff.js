// The difference between two snapshots.

import { labelled } from "../classes/labels.js";
import { findingRow } from "../findings/finding.js";
import { get, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { listed, number, shortId } from "../lib/format.js";
import { href, resolveHref } from "../lib/routes.js";
import { masked } from "../loaders/settings.js";
import { later, state } from "../parts/states.js";
import { code, field, heading, link, longList, panel, placeOf, row, select, tag } from "../parts/widgets.js";

const TONES = /** @type {const} */ ({ added: "good", removed: "bad", changed: "warn" });
const KINDS = /** @type {const} */ (["added", "removed", "changed"]);

/** @template T @param {string} title @param {Changes<T>} changes
 * @param {(item: T, kind: keyof typeof TONES) => [subject: Child, facts: Child]} describe */
function section(title, changes, describe) {
  const items = KINDS.flatMap((kind) => changes[kind].map((item) => ({ kind, item })));
  const tally = KINDS.filter((kind) => changes[kind].length).map((kind) => `${number(changes[kind].length)} ${kind}`);
  return items.length > 0 && panel([title, " ", h("small", "", tally.join(", "))], longList(items, ({ kind, item }) => {
    const [subject, facts] = describe(item, kind);
    return row([h("span", "kind", tag(kind, TONES[kind])), subject], facts);
  }));
}

/** As in a loader's view, the values of options are hidden. @param {string} key @param {any} value */
function settingText(key, value) {
  /** @param {DescribedSource} source */
  const sourceText = ({ name, sha256, options }) => `${name}${options ? "=***" : ""} (${shortId(sha256)})`;
  if (value === undefined || value === null) return "none";
  if (key === "startup") return `the list ${shortId(value.sha256)}`;
  if (key === "jvm_options") return value.map(masked).join(" ");
  return [value].flat().map((item) => (item.sha256 ? sourceText(item) : item)).join(", ");
}

/** @param {Difference["loaders"]["changed"][number]} loader */
function changedSettings({ from = {}, to = {} }) {
  return h("span", "stack settings", Object.keys({ ...from, ...to })
    .filter((key) => JSON.stringify(from[key]) !== JSON.stringify(to[key]))
    .map((key) => {
      const [before, after] = [from, to].map((side) => settingText(key, side[key]));
      return h("span", "", `${key}: `,
        before === after ? "a hidden value differs" : [code(before), " → ", code(after)]);
    }));
}

/** @param {Difference["libraries"]["changed"][number]} library */
function changedVersions({ from, to }) {
  return [from, to].filter((side) => side.length)
    .map((side) => side.map(({ version, location }) => `${version} (${location})`).join(", ")).join(" → ");
}

/** @param {string} name @param {string} from @param {string} to @param {AbortSignal} signal */
async function comparison(name, from, to, signal) {
  /** @type {Difference} */
  const difference = await get(`${pathOf(`${name}@${to}`)}/diff`, signal, { from });
  if (difference.same) return state("No difference", "Every loader sees the same in both. Choose another pair.");

  /** @param {Place & {name: string}} item @param {string} kind @returns {[Child, Child]} */
  function entry(item, kind) {
    const address = resolveHref(`${name}@${kind === "removed" ? from : to}`, item.loader, item.name);
    return [link(address, code(item.name)), placeOf(item)];
  }
  const { new_findings: findings, moved, unsearched } = difference;
  return [
    findings.length > 0 && panel("New findings",
      longList(findings, (finding) => findingRow(finding, { ns: `${name}@${to}` }), 25)),
    section("Loaders", difference.loaders, (loader) => [loader.name, changedSettings(loader)]),
    section("Sources", difference.sources, (source) => [code(source.name), tag(source.loader)]),
    section("Libraries", difference.libraries, (library) => [code(library.name), changedVersions(library)]),
    unsearched.length > 0 && panel("Not searched for libraries", longList(unsearched, (gap) =>
      row(code(gap.location), gap.reason))),
    section("Classes", difference.classes, entry),
    section("Resources", difference.resources, entry),
    moved.length > 0 && panel("Now won by another source", longList(moved, (move) =>
      row(link(resolveHref(`${name}@${to}`, move.loader, move.name), code(move.name)),
        placeOf(labelled(move.from)), "→", placeOf(labelled(move.to)),
        move.identical ? tag("identical") : tag("differs", "warn")))),
  ];
}

/** @param {RecordPage} page */
export function diffView({ record, params, signal }) {
  const { name, snapshot: current, rollback_to: wayBack, pins, history } = record;
  const logged = history.flatMap(({ snapshot, deleted }) => (snapshot && !deleted ? [snapshot] : []));
  const ids = [...new Set([current ?? [], Object.values(pins), logged].flat().map(shortId))];
  const to = params.get("to") || ids[0];
  const sides = { from: params.get("from") || (wayBack ? shortId(wayBack) : ids.find((id) => id !== to)) || "", to };
  if (!sides.from) return state("Only one snapshot so far", "Publish or reload a change, and compare it here.");

  /** @param {string} id @returns {[string, string]} */
  function choice(id) {
    const names = Object.keys(pins).filter((pin) => pins[pin].startsWith(id)).map((pin) => `@${pin}`);
    return [id, [id, current?.startsWith(id) && "current", listed(names, 2)].filter(Boolean).join(" · ")];
  }
  const chooser = (/** @type {"from" | "to"} */ side) =>
    select(side, [...new Set([...ids, sides[side]])].map(choice), sides[side],
      (id) => (location.hash = href(name, "diff", { ...sides, [side]: id })));
  return [
    heading("Difference", "Classes and resources are compared by their winners' bytes.",
      [field("From", chooser("from")), field("To", chooser("to"))]),
    later("Comparing and checking both snapshots…", comparison(name, sides.from, sides.to, signal), signal),
  ];
}
