// One loader: its order, its sources and libraries, how it starts, and how to use it.

import { sourceLabel } from "../classes/labels.js";
import { get, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, size } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { state } from "../parts/states.js";
import { buttonLink, code, heading, link, longList, notice, panel, row } from "../parts/widgets.js";
import { delegationOrder, originOf } from "./card.js";
import { librariesPanel } from "./libraries.js";
import { settingsPanel } from "./settings.js";
import { usagePanel } from "./usage.js";

/** @param {Loader} loader @param {Source} source @param {number} index */
function sourceRow(loader, source, index) {
  const name = h("span", { title: `SHA-256 ${source.sha256}` }, code(sourceLabel(loader, source)), originOf(source));
  return row([h("span", "badge", index + 1), name],
    count(source.entries, "entry", "entries"), h("span", "size", size(source.size)));
}

/** @param {NamespacePage} page */
export async function loaderView(page) {
  const { ns, namespace, params, signal } = page;
  const loader = namespace.loaders.find(({ name }) => name === params.get("name"));
  if (!loader) return state("No such loader", ["Choose one in the ", link(href(ns), "hierarchy"), "."]);
  const { name, parent, sources } = loader;
  /** @type {{start: Start}} */
  const { start } = await get(pathOf(page.exact, name), signal);
  return [
    heading(`Loader ${name}`,
      parent ? [`A ${loader.delegation} child of `, link(href(ns, "loader", { name: parent }), parent)] : "The root",
      [buttonLink(href(ns, "classes", { loader: name }), "Browse its classes"),
        buttonLink(href(ns, "activity", { loader: name }), "What it has loaded")]),
    loader.jar_view_error && notice("bad", "It has no jar view; use the class view.", loader.jar_view_error),
    h("div", "columns",
      h("div", "stack",
        panel("Order of delegation", delegationOrder(loader),
          loader.merge && h("p", "muted", "Also joins: ", code(loader.merge.join(", ")))),
        settingsPanel(page, loader, start),
        panel("Sources, in search order", sources.length > 0
          ? longList(sources, (source, index) => sourceRow(loader, source, index))
          : h("p", "muted", loader.module_path
            ? "None beside its module path."
            : "None. Add some in the configuration, or publish a jar to it.")),
        librariesPanel(page, loader)),
      usagePanel(page, loader, start)),
  ];
}
