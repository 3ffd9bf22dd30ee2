// Which findings stand for an error that a JVM printed.

/** Which of the other errors a fault gives depends on the JVM's version, so they count as one. */
const DISTINCT_ERRORS = ["NoClassDefFoundError", "NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError",
  "UnsupportedClassVersionError", "ServiceConfigurationError", "ExceptionInInitializerError"];

/** One finding of these kinds stands for several classes of a package. */
const KINDS_OF_PACKAGES = ["missing-package", "jdk-internal", "module-access"];

/** @param {string} error */
function familyOf(error) {
  if (error === "ClassNotFoundException") return "NoClassDefFoundError";
  return DISTINCT_ERRORS.includes(error) ? error : "LinkageError";
}

/** @param {Failure} failure */
export function lacksClass({ error }) {
  return familyOf(error) === "NoClassDefFoundError";
}

/** @param {string} name */
function packageOf(name) {
  return name.slice(0, Math.max(name.lastIndexOf("."), 0));
}

/** @param {string} caller Like com.acme.Cart#total. */
export function classOfCaller(caller) {
  return caller.split("#")[0];
}

/** @param {Finding} finding @param {string | null} name */
export function hasCaller({ callers }, name) {
  return callers.some((caller) => classOfCaller(caller) === name);
}

/** @param {Finding} finding @param {string} name */
function isAbout(finding, name) {
  const packageName = finding.class === null ? finding.target : packageOf(finding.class);
  return finding.class === name || (KINDS_OF_PACKAGES.includes(finding.kind) && packageName === packageOf(name));
}

/** @param {Finding} finding @param {Failure} failure */
function explains(finding, { error, class: name, member, parameters }) {
  const family = familyOf(error);
  if (!finding.error || familyOf(finding.error) !== family) return false;
  // One such finding stands for all that a jar's classes leave out of an interface.
  if (family === "AbstractMethodError" && name && hasCaller(finding, name)) return true;
  if (member && finding.member && finding.member !== member) return false;
  if (family === "NoSuchMethodError" && parameters && !finding.message.includes(`.${member}${parameters}`)) {
    return false;
  }
  if (!name) return Boolean(member) || finding.severity === "error";
  // These errors name the class that is wanted. Others may name the one that has the fault.
  const namesTarget = /^No(Such|Class)/.test(family) && finding.kind !== "wrong-path";
  return isAbout(finding, name) || (!namesTarget && hasCaller(finding, name));
}

/** Those with the stack trace's caller come first. If the error names no class, they are the only ones.
 * @param {Finding[]} findings @param {Failure} failure */
export function explaining(findings, failure) {
  const all = findings.filter((finding) => explains(finding, failure));
  const ofCaller = all.filter((finding) => hasCaller(finding, failure.caller));
  return !failure.class && ofCaller.length > 0 ? ofCaller : [...new Set([...ofCaller, ...all])];
}

/** Those that are about the class, or lie in it. @param {Finding[]} findings @param {string} name */
export function involving(findings, name) {
  return findings.filter((finding) => isAbout(finding, name) || hasCaller(finding, name));
}
