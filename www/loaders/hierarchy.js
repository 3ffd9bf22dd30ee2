// A namespace's front page: its tree of loaders.

import { count, shortId, size } from "../lib/format.js";
import { totalsOf } from "../lib/model.js";
import { href } from "../lib/routes.js";
import { buttonLink, code, heading, notice, warningList } from "../parts/widgets.js";
import { tree } from "./tree.js";

/** @param {NamespacePage} page */
export function hierarchyView(page) {
  const { ns, namespace } = page;
  const totals = totalsOf(namespace.loaders);
  return [
    heading("Hierarchy",
      ["Snapshot ", code(shortId(namespace.snapshot)), ` · ${count(totals.sources, "source")} · ${size(totals.size)}. `,
        "Arrows point to the parent; sources are in search order."],
      buttonLink(href(ns, "classes"), "Resolve a class", "primary")),
    namespace.reload_error &&
      notice("bad", "The last reload failed; this snapshot is still serving.", namespace.reload_error),
    warningList(namespace.warnings),
    tree(page),
  ];
}
