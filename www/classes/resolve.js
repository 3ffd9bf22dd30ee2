// One name's way through the loaders, and what it finds.

import { h } from "../lib/dom.js";
import { count, size } from "../lib/format.js";
import { href, resolveHref } from "../lib/routes.js";
import { later, state } from "../parts/states.js";
import { code, field, heading, link, longList, notice, panel, placeOf, row, select } from "../parts/widgets.js";
import { explain } from "./explain.js";
import { journey } from "./journey.js";
import { labelled } from "./labels.js";
import { members } from "./members.js";

const JAVA_VERSIONS = ["8", "11", "17", "21", "25"];

/** @param {Explanation} explanation */
function verdict(explanation) {
  const { found, jdk, asked, loader, entry, resource, size: bytes, shadowed, joined } = explanation;
  const source = explanation.source_label ?? explanation.source;
  if (!found) return notice("bad", "Not found.", `No source that ${asked} can see may serve this name.`);
  const differing = shadowed.filter((copy) => !copy.identical).length;
  const likeness = differing === 0 ? "with the same" : `${differing < shadowed.length ? differing : ""} with different`;
  const others = count(shadowed.length, "other copy", "other copies");
  return notice("good", `Found by ${loader}, in ${jdk ? "the JDK's " : ""}${source}.`,
    bytes === null ? "The server has no JDK, so this goes by the package alone. " : `${size(bytes)}. `,
    entry !== resource && ["The entry is ", code(entry ?? ""), ". "],
    joined && `The class view joins it with ${others}.`,
    !joined && shadowed.length > 0 && `It shadows ${others}, ${likeness} bytes.`);
}

/** @param {string} ns @param {Explanation} explanation */
function nearMatches(ns, { near, asked }) {
  return panel("Near matches", near.length === 0
    ? h("p", "muted", "None. ", link(href(ns, "classes"), "Search for a part of the name"), ".")
    : longList(near, (match) => row(h("span", "",
      link(resolveHref(ns, match.reason === "loader" ? match.loader : asked, match.resource), code(match.resource)),
      h("span", "origin", match.detail)), placeOf(labelled(match)))));
}

/** @param {NamespacePage} page @param {Explanation} explanation @param {(loader: string) => string} askHref */
export function way(page, explanation, askHref) {
  return [
    verdict(explanation),
    !explanation.found && nearMatches(page.ns, explanation),
    journey(page, explanation, askHref),
  ];
}

/** @param {NamespacePage} page */
export async function resolveView(page) {
  const { ns, namespace, params, signal } = page;
  const [name, resource, q, java] = ["name", "resource", "q", "java"].map((key) => params.get(key));
  const loader = params.get("loader") || "app";
  if (!(name || resource || q)) return state("No name to resolve", link(href(ns, "classes"), "Search for one."));
  const explanation = await explain(page.exact, loader, { name, resource, q, java }, signal);
  const className = explanation.name === explanation.resource ? null : explanation.name;

  /** @param {Query} changes */
  const hrefWith = (changes) => href(ns, "resolve", { loader, name, resource, q, java, ...changes });
  const versions = [...new Set([...JAVA_VERSIONS, java ?? JAVA_VERSIONS[0]])];
  return [
    heading(explanation.name, null, [
      field("Ask", select("loader", namespace.loaders.map((each) => each.name), loader,
        (chosen) => (location.hash = hrefWith({ loader: chosen })))),
      (explanation.versioned || java) && field("As Java", select("java", [["", "unknown"], ...versions], java,
        (chosen) => (location.hash = hrefWith({ java: chosen })))),
    ]),
    way(page, explanation, (other) => hrefWith({ loader: other })),
    className && explanation.loader && explanation.size !== null &&
      later("Reading the class…", members(page, className, loader, explanation.loader), signal),
  ];
}
