// Requests to the API. URLs are relative, so that a proxy may add a prefix.

import { heard, watched } from "./pulse.js";
import { queryString, segment } from "./routes.js";

const TOKEN_KEY = `classd-token:${location.pathname}`;
const ROOT = "api/v1/";

/** The status of a request that classd never answered. */
export const GONE = 0;

export class ApiError extends Error {
  /** @param {number} status @param {string} [body] */
  constructor(status, body = "") {
    const problem = parseProblem(body);
    super(problem?.detail ?? (status === GONE ? "The server does not answer." : `The server answered ${status}.`));
    // A gateway's error page stands for the server behind it.
    this.status = !problem && [502, 503, 504].includes(status) ? GONE : status;
    this.findings = problem?.findings ?? [];
  }
}

/** @param {string} body @returns {{detail?: string, findings?: Finding[]} | null} */
function parseProblem(body) {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

/** @param {unknown} error @param {number[]} statuses */
export function hasStatus(error, ...statuses) {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function storedToken() {
  return sessionStorage.getItem(TOKEN_KEY);
}

/** Keeps a token for this tab, or with null forgets it. @param {string | null} token */
export function storeToken(token) {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
}

/** @param {string} ns @param {string | null} [loader] */
export function pathOf(ns, loader) {
  return `namespaces/${segment(ns)}${loader ? `/loaders/${segment(loader)}` : ""}`;
}

/**
 * @param {string} method @param {string} path
 * @param {{body?: object, headers?: Record<string, string>, signal?: AbortSignal, token?: string | null}} [options]
 * @returns {Promise<any>}
 */
export async function request(method, path, { body, headers, signal, token = storedToken() } = {}) {
  let response, text;
  try {
    response = await watched(fetch(ROOT + path, {
      method,
      signal,
      body: body && JSON.stringify(body),
      headers: { ...headers, ...(token && { Authorization: `Bearer ${token}` }) },
    }));
    text = await watched(response.text());
  } catch {
    signal?.throwIfAborted();
    throw new ApiError(GONE);
  }
  signal?.throwIfAborted();
  if (!response.ok) throw new ApiError(response.status, text);
  return text ? JSON.parse(text) : null;
}

/** @param {string} path @param {AbortSignal} signal @param {Query} [query] */
export function get(path, signal, query = {}) {
  return request("GET", path + queryString(query), { signal });
}

/**
 * PUTs a file. Only XMLHttpRequest reports an upload's progress.
 * @param {string} path @param {File} file
 * @param {{headers: Record<string, string>, signal: AbortSignal, onProgress: (fraction: number) => void}} options
 * @returns {Promise<any>}
 */
export async function upload(path, file, { headers, signal, onProgress }) {
  const transfer = new XMLHttpRequest();
  transfer.open("PUT", ROOT + path);
  for (const [name, value] of Object.entries({ ...headers, Authorization: `Bearer ${storedToken()}` })) {
    transfer.setRequestHeader(name, value);
  }
  transfer.upload.onprogress = (event) => {
    heard();
    onProgress(event.loaded / (event.total || 1));
  };
  signal.throwIfAborted();
  signal.addEventListener("abort", () => transfer.abort());
  await watched(new Promise((resolve, reject) => {
    transfer.onload = resolve;
    transfer.onerror = () => reject(new ApiError(GONE));
    transfer.onabort = () => reject(signal.reason);
    transfer.send(file);
  }));
  if (transfer.status >= 300) throw new ApiError(transfer.status, transfer.responseText);
  return JSON.parse(transfer.responseText);
}
