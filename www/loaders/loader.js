// One loader: its order, all its sources, and how to use it.

import { h } from "../lib/dom.js";
import { count, size } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { state } from "../parts/states.js";
import { code, heading, link, longList, notice, panel, row } from "../parts/widgets.js";
import { delegationOrder, originOf } from "./card.js";
import { loaderSnippets } from "./usage.js";

/** @param {Source} source @param {number} index */
function sourceRow(source, index) {
  const name = h("span", { title: `SHA-256 ${source.sha256}` }, code(source.name), originOf(source));
  return row([h("span", "badge", index + 1), name],
    count(source.entries, "entry", "entries"), h("span", "size", size(source.size)));
}

/** @param {NamespacePage} page */
export function loaderView(page) {
  const { ns, namespace, params } = page;
  const loader = namespace.loaders.find(({ name }) => name === params.get("name"));
  if (!loader) return state("No such loader", ["Choose one in the ", link(href(ns), "hierarchy"), "."]);
  const { name, parent, sources } = loader;
  return [
    heading(`Loader ${name}`,
      parent ? [`A ${loader.delegation} child of `, link(href(ns, "loader", { name: parent }), parent)] : "The root",
      [h("a", { class: "button", href: href(ns, "classes", { loader: name }) }, "Browse its classes"),
        h("a", { class: "button", href: href(ns, "activity", { loader: name }) }, "What it has loaded")]),
    loader.jar_view_error && notice("bad", "It has no jar view; use the class view.", loader.jar_view_error),
    h("div", "columns",
      h("div", "stack",
        panel("Order of delegation", delegationOrder(loader),
          loader.main && h("p", "muted", "Main class: ",
            link(href(ns, "resolve", { loader: name, name: loader.main }), code(loader.main))),
          loader.merge && h("p", "muted", "Also joins: ", code(loader.merge.join(", ")))),
        panel("Sources, in search order", sources.length > 0
          ? longList(sources, sourceRow)
          : h("p", "muted", "None. Add some in the configuration, or publish a jar to it."))),
      panel("Use it", loaderSnippets(page, loader))),
  ];
}
