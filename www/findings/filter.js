// What the text in the filter of the findings selects.

import { explain } from "../classes/explain.js";
import { condensed, isReport } from "../diagnosis/paste.js";
import { classOfCaller, explaining, involving } from "./matching.js";

/** @typedef {{findings: Finding[], isSought: (caller: string) => boolean}} Selected */

/** A JVM writes a class with dots or with slashes. @param {string} text */
function plain(text) {
  return text.toLowerCase().replace(/[/#]/g, ".");
}

/** Without the quotes, the descriptor or the line number that a JVM prints with a name. @param {string} text */
function wordsOf(text) {
  return plain(text).replace(/^at |\([^)]*\)\S*|['"]/g, " ").split(/\s+/).filter(Boolean);
}

/** @param {string} ns @param {Finding[]} findings
 * @returns {(text: string, signal: AbortSignal) => Promise<Selected>} */
export function filterOver(ns, findings) {
  const texts = findings.map(({ message, error, kind, target, source, source_label: label, loader, callers }) =>
    plain([message, error, kind, target, label ?? source, loader, ...callers].join(" ")));
  return async (text, signal) => {
    if (isReport(text)) {
      const { failure, name } = await explain(ns, "app", { q: condensed(text) }, signal);
      return {
        findings: failure ? explaining(findings, failure) : involving(findings, name),
        isSought: (caller) => classOfCaller(caller) === (failure ? failure.caller : name),
      };
    }
    const words = wordsOf(text);
    return {
      findings: findings.filter((_, index) => words.every((word) => texts[index].includes(word))),
      isSought: (caller) => words.length > 0 && words.every((word) => plain(caller).includes(word)),
    };
  };
}
