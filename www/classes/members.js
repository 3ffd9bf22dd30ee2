// A class's members, and where its references resolve.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { href, segment } from "../lib/routes.js";
import { code, fold, link, longList, panel, placeOf, row, tag } from "../parts/widgets.js";
import { loaderPath } from "./explain.js";

/** @param {Member} member */
function memberRow({ modifiers, signature }) {
  return row([h("code", "muted", modifiers.join(" ")), " ", code(signature)]);
}

/** @param {NamespacePage} page @param {string} name @param {string} asked @param {string} definer */
export async function members({ ns, exact, params, signal }, name, asked, definer) {
  const java = params.get("java");
  const path = `${loaderPath(exact, asked, java)}/classes/${segment(name)}/details`;
  /** @type {ClassDetails} */
  const details = await get(path, signal);

  /** @param {Reference} reference */
  function referenceRow({ name: target, found, loader, source, source_label: label, jdk }) {
    const address = href(ns, "resolve", { loader: definer, name: target, java });
    const place = loader && source && !jdk ? placeOf({ loader, source: label ?? source }) : tag("JDK");
    return row(link(address, code(target)), found ? place : tag("missing", "bad"));
  }

  const isClass = !details.modifiers.some((word) => word === "interface" || word === "enum");
  const declaration = [...details.modifiers, isClass && "class", name, details.super && `extends ${details.super}`,
    details.interfaces.length > 0 && `implements ${details.interfaces.join(", ")}`].filter(Boolean).join(" ");
  const [ofJdk, others] = [true, false].map((wanted) => details.references.filter(({ jdk }) => jdk === wanted));
  const all = [...details.fields, ...details.methods];
  return h("div", "columns",
    panel("Members",
      h("p", "muted", `${count(details.fields.length, "field")} and ${count(all.length - details.fields.length,
        "method")}, compiled for Java ${details.version.java}.`),
      h("p", "declaration", code(declaration)), longList(all, memberRow)),
    panel("References", h("p", "muted", `Each resolves from ${definer}, the loader that defines this class.`),
      longList(others.toSorted((a, b) => Number(a.found) - Number(b.found)), referenceRow),
      ofJdk.length > 0 && fold(`${ofJdk.length} in the JDK`, () => longList(ofJdk, referenceRow))));
}
