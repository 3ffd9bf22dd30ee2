// A JVM's error, as it comes out of a log. The server reads it; this only makes it fit into a request.

import { currentRoute, href } from "../lib/routes.js";

/** A proxy commonly allows 8 KiB for a request's line. */
const MOST_ENCODED_BYTES = 4000;
const LONGEST_LINE = 800;
/** How many lines after an error may say where it happened, or why. */
const DETAIL_LINES = 8;

/** Also where a log or an input has joined the lines, or has escaped the breaks. */
const LINE_BREAK = /[\r\n]|\\+[rn]|#012|\s(?=at \S+\(|Caused by: )/;
const BLANK = /\\+t|#011|\u00a0/g;
const COLOUR = /\p{Cc}\[[\d;]*m/gu;
const ERROR = /\w(Error|Exception)(:|$)/;
const FAILURE = /(java\.(lang|util)\.\w+Error|ClassNotFoundException)(:|$)/;
const FRAME = /^at \S+\(/;
const JDK_FRAME = /^at (\S*\/)?(java|jdk|sun)\./;

/** Whether the text is an error or a stack trace, and not a name or a single frame. @param {string} text */
export function isReport(text) {
  return /\w(Error|Exception)(:\s+\S|\s+at )/.test(text) || linesOf(text).length > 1;
}

/** @param {string} text */
function linesOf(text) {
  return text.replace(COLOUR, "").replace(BLANK, " ").split(LINE_BREAK).map((line) => line.trim()).filter(Boolean);
}

/** Neither a frame of the JDK does, nor the prefix that a log puts before a frame.
 * @param {string} line @param {number} index @param {string[]} lines */
function saysAnything(line, index, lines) {
  return FRAME.test(line) ? !JDK_FRAME.test(line) : ERROR.test(line) || !FRAME.test(lines[index + 1] ?? "");
}

/** The innermost error of a long line is near its end. @param {string} line */
function shortened(line) {
  if (line.length <= LONGEST_LINE) return line;
  const start = [...line.matchAll(new RegExp(FAILURE, "g"))].at(-1)?.index ?? 0;
  return line.slice(start, start + LONGEST_LINE);
}

/** The lines that say most, in their order: failures to link, then what follows each, then other errors.
 * @param {string} text */
export function condensed(text) {
  const seen = new Set();
  let [rank, details] = [0, 0];
  const lines = linesOf(text).filter(saysAnything).map(shortened).map((line) => {
    if (!ERROR.test(line)) return { line, rank: details-- > 0 ? rank + 1 : Infinity };
    // A log that repeats an error has it behind another time.
    const said = line.startsWith("Caused") ? line : line.slice(Math.max(line.search(FAILURE), 0));
    [rank, details] = [seen.has(said) ? Infinity : FAILURE.test(line) ? 0 : 2, DETAIL_LINES];
    seen.add(said);
    return { line, rank };
  });
  const worthy = seen.size > 0 ? lines.filter((each) => each.rank < Infinity) : lines;
  let room = MOST_ENCODED_BYTES;
  const kept = new Set(worthy.toSorted((a, b) => a.rank - b.rank || 0)
    .filter(({ line }) => (room -= new URLSearchParams({ q: line }).toString().length + 1) >= 0));
  return lines.filter((each) => kept.has(each)).map(({ line }) => line).join("\n") || shortened(text.trim());
}

/** @param {string} ns @param {string} text @param {string | null} [loader] */
export function diagnosisHref(ns, text, loader) {
  return href(ns, "diagnose", { q: condensed(text), loader });
}

/** An error that is pasted into a namespace's page leads to its cause, unless a field has its own use for it.
 * @param {ClipboardEvent} event */
export function diagnoseOnPaste(event) {
  const { ns, view, params } = currentRoute();
  const text = event.clipboardData?.getData("text") ?? "";
  const field = event.target instanceof Element && event.target.closest("input, textarea, dialog");
  if (!ns || (field && !field.hasAttribute("data-diagnoses")) || !isReport(text)) return;
  event.preventDefault();
  location.hash = diagnosisHref(ns, text, view === "classes" ? params.get("loader") : null);
}
