// From a JVM's error to its cause: what is wrong, the findings, the version that brought it, and the class's way.

import { explain } from "../classes/explain.js";
import { labelled } from "../classes/labels.js";
import { way } from "../classes/resolve.js";
import { findingRow } from "../findings/finding.js";
import { classOfCaller, explaining, involving, lacksClass } from "../findings/matching.js";
import { h } from "../lib/dom.js";
import { chainOf } from "../lib/model.js";
import { href } from "../lib/routes.js";
import { later } from "../parts/states.js";
import { code, field, fold, form, heading, link, longList, notice, panel, placeOf, select } from "../parts/widgets.js";
import { elsewhere } from "./elsewhere.js";
import { findingsOf, mindsAbsence, resolutionIn, testFor } from "./fault.js";
import { originOf } from "./origin.js";
import { diagnosisHref, isReport } from "./paste.js";

const PAGE_SIZE = 10;

/** @param {string} ns @param {string} text */
function pasteForm(ns, text) {
  const box = h("textarea", { name: "error", rows: 8, required: true, spellcheck: "false", "data-diagnoses": true,
    "data-focus": !text, placeholder: "java.lang.NoSuchMethodError: 'long com.acme.Money.cents()'" }, text);
  return form("stack paste", () => (location.hash = diagnosisHref(ns, box.value)),
    field("An error, or a whole stack trace from a log", box),
    h("div", "controls", h("button", "primary", "Find the cause")));
}

/** Whom the JVM asked: app, unless the class at fault or its caller is in a loader that app cannot see.
 * @param {NamespacePage} page @param {Explanation} ofApp */
async function likelyAsker({ exact, signal }, ofApp) {
  const { failure } = ofApp;
  if (failure && !failure.caller && lacksClass(failure)) return "app";
  const { near } = failure?.caller ? await explain(exact, "app", { name: failure.caller }, signal) : ofApp;
  return near.find(({ reason }) => reason === "loader")?.loader ?? "app";
}

/** Any word in the message of an ordinary exception may look like a class that is missing.
 * @param {URLSearchParams} params @param {Failure | null} failure @param {Explanation} explanation */
function isDoubtful(params, failure, { found }) {
  return !found && !failure && isReport(params.get("q") ?? "");
}

/** @param {NamespacePage} page @param {Inquiry} inquiry @param {Explanation} explanation @param {Finding[]} causes */
function verdict({ ns, namespace, params }, { failure, name, asker }, explanation, causes) {
  if (failure && causes.length > 0) {
    const [{ message, loader: at }] = causes;
    const isOutside = at && !chainOf(namespace, asker).some((loader) => loader.name === at);
    const end = isOutside
      ? [", for the loader ", link(href(ns, "diagnose", { q: params.get("q"), loader: at }), at), "."] : ".";
    return failure.class || failure.member ? notice("bad", "What is wrong:", message, end)
      : notice("warn", "The error names no class.", "It may be this fault: ", message, end);
  }
  const { found, loader, source, source_label: label } = explanation;
  if (isDoubtful(params, failure, explanation)) {
    return notice("warn", "The text has no failure to load or link a class.",
      "It mentions ", code(name), `. If that is a class, no source that ${asker} can see has it.`);
  }
  if (!found) return notice("bad", "What is wrong:", `no source that ${asker} can see has `, code(name), ".");
  const where = [code(name), ` comes from ${label ?? source}, in ${loader}.`];
  if (failure?.error === "ExceptionInInitializerError") {
    return notice("warn", "The class failed to initialize earlier.", "Paste the first error about it. ", where);
  }
  return notice("warn", failure ? "A check does not find this fault in this snapshot." :
    "The text has no failure to load or link a class.", where);
}

/** @param {NamespacePage} page @param {Inquiry} inquiry @param {Finding[]} findings @param {Finding[]} causes */
function findingPanels({ ns }, { failure, name }, findings, causes) {
  const isSought = (/** @type {string} */ caller) => classOfCaller(caller) === failure?.caller;
  const list = (/** @type {Finding[]} */ some, /** @type {boolean} */ isOpen) => longList(some, (finding) =>
    findingRow(finding, { ns, isSought, isOpen, place: finding.source && placeOf(labelled(finding)) }), PAGE_SIZE);
  const others = involving(findings, causes[0]?.class ?? name).filter((finding) => !causes.includes(finding));
  if (causes.length + others.length === 0) {
    return h("p", "muted", "No finding is about this class.",
      failure && lacksClass(failure) && " A check does not see what only reflection asks for.");
  }
  return [
    causes.length > 0 && h("div", "causes", list(causes, true)),
    others.length > 0 && fold(`Other findings about this class (${others.length})`, () => list(others, false),
      causes.length === 0),
  ];
}

/** What to trace back through the history, or null.
 * @param {Inquiry} inquiry @param {Explanation} now @param {Finding[]} causes
 * @returns {import("./origin.js").Trait | null} */
function traitOf(inquiry, now, causes) {
  if (inquiry.failure && causes.length > 0) {
    return { holdsIn: testFor(inquiry, inquiry.failure, causes[0]), isFault: true,
      came: "The fault came with this version. The one before does not have it.", stays: "The fault is" };
  }
  if (now.jdk) return null;
  /** @param {string} ns */
  async function holdsIn(ns) {
    const then = await resolutionIn(inquiry, ns);
    return then?.loader === now.loader && then.source === now.source && then.source_label === now.source_label;
  }
  const source = now.source_label ?? now.source;
  const [came, stays] = now.found
    ? [`The class has come from ${source} since this version.`, `The class comes from ${source}`]
    : [`The class has been missing for ${inquiry.asker} since this version.`, "The class is missing"];
  return { holdsIn, isFault: !now.found, came, stays };
}

/** @param {NamespacePage} page @param {Inquiry} inquiry @param {Explanation} explanation */
function sections(page, inquiry, explanation) {
  const { ns, exact, params, signal } = page;
  const { failure, asker, java } = inquiry;
  const checked = findingsOf(inquiry, exact);
  const explained = checked.then((findings) => (failure ? explaining(findings, failure) : []));
  const isAbsent = !explanation.found && mindsAbsence(inquiry);
  // A check that fails is reported once, among the findings.
  const causes = explained.catch(() => null);
  const askHref = (/** @type {string} */ loader) => href(ns, "diagnose", { q: params.get("q"), loader });

  /** Only a finding can say whose field is missing. @param {Finding[] | null} found */
  async function wayOfCause(found) {
    const name = found?.[0]?.class;
    return way(page, name ? await explain(exact, asker, { name, java }, signal) : explanation, askHref);
  }
  /** @param {Finding[] | null} found */
  async function origin(found) {
    if (!found && !isAbsent) return h("p", "muted", "That cannot be told without a check.");
    const trait = traitOf(inquiry, explanation, found ?? []);
    if (trait && isDoubtful(params, failure, explanation)) {
      return originOf(page, { ...trait, otherwise: "No recent version has a class of that name." });
    }
    const isBesideThePoint = trait && !trait.isFault &&
      h("p", "muted", "This snapshot shows no fault, so this says only where the class comes from.");
    return trait ? [isBesideThePoint, await originOf(page, trait)]
      : h("p", "muted", "The class is the JDK's, and no version changes it.");
  }
  return [
    isAbsent ? verdict(page, inquiry, explanation, []) : later("Linking every class…",
      causes.then((found) => found && verdict(page, inquiry, explanation, found)), signal),
    (failure || !isAbsent) && later("", causes.then((found) => found?.length === 0 &&
      later("Looking at the pins and the last versions…", elsewhere(page, inquiry, isAbsent), signal)), signal),
    panel("Findings", later("The first check of a large snapshot takes some seconds…",
      explained.then(async (found) => findingPanels(page, inquiry, await checked, found)), signal)),
    panel("Since when", later("Going back through the versions…", causes.then(origin), signal)),
    h("h2", "", "The class's way"),
    failure && !failure.class ? later("Finding the class…", causes.then(wayOfCause), signal)
      : way(page, explanation, askHref),
  ];
}

/** @param {NamespacePage} page */
export async function diagnosisView(page) {
  const { ns, exact, namespace, params, signal } = page;
  const [q, chosen] = [params.get("q"), params.get("loader")];
  if (!q) {
    return [
      heading("Diagnose an error", "Paste what the JVM printed, here or on any page of this namespace."),
      h("div", "panel", pasteForm(ns, "")),
    ];
  }
  const ofApp = await explain(exact, "app", { q }, signal);
  const { failure = null, name } = ofApp;
  if (/\s/.test(name)) {
    return [
      heading("Diagnose an error"),
      notice("warn", "This text names no class.", "Paste the error together with its stack trace."),
      h("div", "panel", pasteForm(ns, q)),
    ];
  }
  const [asker, java] = [chosen || await likelyAsker(page, ofApp), failure?.java];
  const explanation = asker === "app" && !java ? ofApp : await explain(exact, asker, { name, java }, signal);
  const loaders = chosen ? chainOf(namespace, chosen).map((loader) => loader.name) : null;
  return h("div", "stack diagnosis",
    heading(failure?.error ?? "Diagnosis",
      [link(href(ns, "resolve", { loader: asker, name, java }), code(name)), java && `, on Java ${java}`],
      field("Asked by", select("loader", namespace.loaders.map((loader) => loader.name), asker,
        (loader) => (location.hash = href(ns, "diagnose", { q, loader }))))),
    sections(page, { failure, name, asker, java, loaders, signal }, explanation),
    h("div", "panel", fold("The lines that were read", () => pasteForm(ns, q))));
}
