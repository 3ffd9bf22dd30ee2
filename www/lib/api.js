// The only module that talks to the server. URLs are relative, so that a proxy may add a prefix.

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
    response = await fetch(ROOT + path, {
      method,
      signal,
      body: body && JSON.stringify(body),
      headers: { ...headers, ...(token && { Authorization: `Bearer ${token}` }) },
    });
    text = await response.text();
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
 * @param {string} path @param {File} file @param {AbortSignal} signal @param {(fraction: number) => void} onProgress
 * @returns {Promise<Publication>}
 */
export async function upload(path, file, signal, onProgress) {
  // A revoked token is better found out before the whole file has been sent.
  await get("session", signal);
  return new Promise((resolve, reject) => {
    const transfer = new XMLHttpRequest();
    transfer.open("PUT", ROOT + path);
    transfer.setRequestHeader("Authorization", `Bearer ${storedToken()}`);
    transfer.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    transfer.onerror = () => reject(new ApiError(GONE));
    transfer.onabort = () => reject(signal.reason);
    transfer.onload = () => {
      if (transfer.status < 300) resolve(JSON.parse(transfer.responseText));
      else reject(new ApiError(transfer.status, transfer.responseText));
    };
    signal.addEventListener("abort", () => transfer.abort());
    transfer.send(file);
  });
}
