// A loader's libraries and their versions, from its bill of materials.

import { findHref } from "../inventory/address.js";
import { get, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, shortId } from "../lib/format.js";
import { chainOf, groupBy } from "../lib/model.js";
import { later } from "../parts/states.js";
import { button, code, fold, link, longList, notice, panel, row, tag } from "../parts/widgets.js";

const GAP_PROPERTY = "classd:unsearched";

/** @param {Component} component */
function libraryOf({ group, name }) {
  return `${group}:${name}`;
}

/** @param {Component} component */
function locationsOf(component) {
  return component.evidence.occurrences.map(({ location }) => location);
}

/** Only a library's own file has a hash. @param {Component} component */
function placesOf(component) {
  return locationsOf(component).map((location) =>
    h("span", "origin", location, !component.hashes && [" ", tag("embedded")]));
}

/** @param {Component[]} copies Those of one version. @param {number} versions */
function libraryRow(copies, versions) {
  const [library, { version = "" }] = [libraryOf(copies[0]), copies[0]];
  return row(h("span", "", link(findHref(library), code(library)), copies.map(placesOf)),
    versions > 1 && tag(`${versions} versions`, "warn"),
    h("a", { href: findHref(`${library}:${version}`), title: "Find where this version runs" }, code(version)));
}

/** Those with several versions come first. @param {Component[]} components */
function libraryList(components) {
  const order = new Intl.Collator("en", { numeric: true });
  const sorted = components.toSorted((a, b) =>
    order.compare(libraryOf(a), libraryOf(b)) || order.compare(a.version ?? "", b.version ?? ""));
  const grouped = [...groupBy(sorted, libraryOf).values()]
    .map((all) => [...groupBy(all, ({ version }) => version ?? "").values()])
    .sort((a, b) => Number(b.length > 1) - Number(a.length > 1));
  const rows = grouped.flatMap((versions) => versions.map((copies) => ({ copies, versions: versions.length })));
  return h("div", "libraries", longList(rows, ({ copies, versions }) => libraryRow(copies, versions)));
}

/** A plain link could not carry the token. This gives the same bytes as the server.
 * @param {string} name @param {Bill} bill */
function save(name, bill) {
  const file = new Blob([`${JSON.stringify(bill)}\n`], { type: "application/vnd.cyclonedx+json" });
  const address = URL.createObjectURL(file);
  h("a", { href: address, download: name }).click();
  URL.revokeObjectURL(address);
}

/** @param {NamespacePage} page @param {Loader} loader */
async function libraries({ exact, namespace, signal }, loader) {
  /** @type {Bill} */
  const bill = await get(`${pathOf(exact, loader.name)}/sbom`, signal);
  const ofJdk = new Set(chainOf(namespace, loader.name)
    .flatMap(({ sources }) => sources.filter(({ jdk }) => jdk).map(({ sha256 }) => sha256)));
  const known = bill.components.filter(({ purl }) => purl);
  const unknown = bill.components
    .filter(({ purl, hashes }) => !purl && !ofJdk.has(hashes?.[0].content ?? "")).flatMap(locationsOf);
  const gaps = (bill.metadata.properties ?? []).filter(({ name }) => name === GAP_PROPERTY);
  const fileName = `${namespace.name}-${loader.name}-${shortId(bill.metadata.component.version)}.cdx.json`;
  return [
    gaps.length > 0 && notice("warn", `${count(gaps.length, "thing")} could not be searched.`,
      "There may be more libraries.", longList(gaps, ({ value }) => row(value))),
    known.length > 0 ? libraryList(known) : h("p", "muted", "No jar here names a library in a pom.properties."),
    known.some(({ hashes }) => !hashes) &&
      h("p", "aside", "An embedded library was shaded into that jar, or its own jar has another name."),
    unknown.length > 0 && h("div", "unknown", fold(`${count(unknown.length, "jar")} without coordinates`,
      () => longList(unknown, (location) => row(code(location))), known.length === 0)),
    h("p", "", button("Save the bill of materials", () => save(fileName, bill))),
  ];
}

/** @param {NamespacePage} page @param {Loader} loader */
export function librariesPanel(page, loader) {
  return panel(loader.parent ? "Libraries, with those of its parents" : "Libraries",
    later("Reading the jars…", libraries(page, loader), page.signal));
}
