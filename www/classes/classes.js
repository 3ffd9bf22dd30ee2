// Search as you type; while the box is empty, browsing by package.

import { diagnosisHref, isReport } from "../diagnosis/paste.js";
import { get, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, size } from "../lib/format.js";
import { askerFor } from "../lib/model.js";
import { classNameOf, href, resolveHref, rewrite } from "../lib/routes.js";
import { latestOnly } from "../lib/tasks.js";
import { loading, settle, state } from "../parts/states.js";
import { buttonLink, code, field, form, heading, link, pager, placeOf, row, select, tag } from "../parts/widgets.js";
import { labelled } from "./labels.js";

const MATCHES_SHOWN = 50;
const PAGE_SIZE = 200;

/** The name with the part that matched marked; dots and slashes count as one. @param {string} name @param {string} q */
function highlighted(name, q) {
  const plain = (/** @type {string} */ text) => text.replace(/[A-Z]/g, (c) => c.toLowerCase()).replaceAll("/", ".");
  const start = plain(name).lastIndexOf(plain(q));
  if (start < 0) return code(name);
  const end = start + q.length;
  return [code(name.slice(0, start)), h("mark", "", code(name.slice(start, end))), code(name.slice(end))];
}

/** @param {NamespacePage} page @param {Entry} entry @param {string} path Its whole name. @param {Child} label */
function entryRow({ ns, namespace, params }, entry, path, label) {
  const asker = params.get("loader") || askerFor(namespace, entry.loader);
  const { shadowed_by: winner, also_in: later = [] } = entry;
  const notes = [
    winner && `${winner.jdk ? "The JDK's " : ""}${winner.source_label ?? winner.source}` +
      `${winner.jdk ? "" : ` in ${winner.loader}`} wins`,
    later.length > 0 && `Also in ${later.map((place) => labelled(place).source).join(", ")}`,
  ];
  return row(
    h("span", "", link(resolveHref(ns, asker, path), label), notes.map((note) => note && h("span", "origin", note))),
    winner && tag("shadowed", "warn"), placeOf(labelled(entry)), h("span", "size", size(entry.size)));
}

/** Offers to resolve the very text typed, which is how to see a miss. @param {NamespacePage} page @param {string} q */
function resolveAsTyped({ ns, params }, q) {
  const loader = params.get("loader") || "app";
  return link(href(ns, "resolve", { loader, q }), `See where ${loader} looks for `, code(q));
}

/** @param {NamespacePage} page @param {string} q @param {AbortSignal} signal */
async function search(page, q, signal) {
  const { ns, exact, params } = page;
  const [loader, offset] = [params.get("loader"), Number(params.get("offset")) || 0];
  if (isReport(q)) {
    return state("This looks like a JVM's error", null,
      buttonLink(diagnosisHref(ns, q, loader), "Find the cause", "primary"));
  }
  /** @type {{total: number, matches: Entry[]}} */
  const { total, matches } =
    await get(`${pathOf(exact, loader)}/search`, signal, { q, offset, limit: MATCHES_SHOWN });
  if (total === 0) return state("No name matches", "Try a shorter part of it.", resolveAsTyped(page, q));
  return [
    h("p", { class: "muted", role: "status" }, `${count(total, "match", "matches")}, the closest first`),
    h("ul", "rows", matches.map((match) =>
      entryRow(page, match, match.name, highlighted(classNameOf(match.name) ?? match.name, q)))),
    pager(offset, MATCHES_SHOWN, total, (start) => href(ns, "classes", { loader, q, offset: start })),
    h("p", "", resolveAsTyped(page, q)),
  ];
}

/** @param {NamespacePage} page @param {AbortSignal} signal */
async function browse(page, signal) {
  const { ns, exact, params } = page;
  const [loader, path, offset] = [params.get("loader"), params.get("path") ?? "", Number(params.get("offset")) || 0];
  /** @type {Slice<Entry | Folder>} */
  const { total, items } = await get(`${pathOf(exact, loader)}/browse`, signal, { path, offset, limit: PAGE_SIZE });
  const folderHref = (/** @type {string} */ folder) => href(ns, "classes", { loader, path: folder });
  const parts = path.match(/[^/]*\//g) ?? [];
  return [
    h("nav", { class: "path", "aria-label": "Package" }, link(folderHref(""), "All packages"),
      parts.map((part, index) => link(folderHref(parts.slice(0, index + 1).join("")), part.slice(0, -1) || "/"))),
    total === 0 && state("Nothing here", "Choose another package or loader, or publish a jar."),
    h("ul", "rows", items.map((item) => "count" in item
      ? row(h("a", { class: "folder", href: folderHref(path + item.name) }, code(item.name)), count(item.count, "name"))
      : entryRow(page, item, path + item.name, code(item.name)))),
    pager(offset, PAGE_SIZE, total, (start) => href(ns, "classes", { loader, path, offset: start })),
  ];
}

/** Up and Down move between the box and the results.
 * @param {KeyboardEvent} event @param {HTMLElement} input @param {HTMLElement} results */
function moveFocus(event, input, results) {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [input, ...results.querySelectorAll("a")].filter((stop) => !stop.closest("nav"));
  const index = stops.findIndex((stop) => stop === event.target);
  if (!move || index < 0) return;
  event.preventDefault();
  stops[index + move]?.focus();
}

/** @param {NamespacePage} page */
export function classesView(page) {
  const { ns, namespace, params } = page;
  const nextSignal = latestOnly(page.signal);
  const results = h("div", "panel results", loading("Loading…"));
  const input = h("input", { name: "q", type: "search", value: params.get("q"), autocomplete: "off",
    autocapitalize: "off", spellcheck: "false", placeholder: "Part of a name, or a JVM's error", "data-diagnoses": true,
    // While browsing, the focus would raise a phone's keyboard at every folder.
    "data-focus": !params.has("path") });
  input.setSelectionRange(input.value.length, input.value.length);

  function update() {
    const [q, signal] = [input.value.trim(), nextSignal()];
    return settle(results, q ? search(page, q, signal) : browse(page, signal), signal);
  }
  /** @param {Query} changes */
  const hrefWith = (changes) => href(ns, "classes", { ...Object.fromEntries(params), q: input.value, ...changes });
  let updated = update();
  input.addEventListener("input", () => {
    params.delete("offset");
    rewrite(hrefWith({}));
    updated = update();
  });
  async function openFirst() {
    await updated;
    if (input.value.trim()) results.querySelector("a")?.click();
  }

  const loaders = select("loader", [["", "Any loader"], ...namespace.loaders.map(({ name }) => name)],
    params.get("loader"), (loader) => (location.hash = hrefWith({ loader, offset: null })));
  return h("div", { class: "stack", onkeydown: (event) => moveFocus(event, input, results) },
    heading("Classes and resources", "Choose a name to see its way through the loaders."),
    form("controls search", openFirst, field("Search", input), field("Seen by", loaders)),
    results);
}
