// Talks to the mock, with the scope and the token.

import { place } from "./place.js";

export const MOCK_URL = new URL("../../", import.meta.url).href;
const TOKEN_KEY = `vidai-token ${MOCK_URL}`;
const TIMEOUT_MS = 60_000;
const POLL_MS = 600;
const SLOWEST_POLL_MS = 2000;

/** The token stays with this tab, and is never in the URL. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY) ?? "",
  set: (text) => sessionStorage.setItem(TOKEN_KEY, text.trim()),
};

/** The mock's refusal; or with a `status` of 0, its silence. */
class Problem extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Those that have a value. A header holds bytes, so text goes in as UTF-8. */
export function headers(given) {
  const all = Object.entries({ ...given, "x-vidai-scope": place.scope });
  return all.filter(([, value]) => value).map(([name, value]) => [name, asBytes(value)]);
}

const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/** The message in any provider's error, as parsed JSON. */
export function messageIn(error) {
  return error?.error?.message ?? error?.message ?? error?.Message ?? error?.error;
}

export async function refusal(response) {
  const text = await response.text();
  try {
    return String(messageIn(JSON.parse(text)) ?? text);
  } catch {
    return text.slice(0, 500);
  }
}

/** The text of the response to a request under /_vidai/. */
export async function request(method, path, { query = {}, body, signal } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  try {
    const response = await fetch(`${MOCK_URL}_vidai/${path}?${new URLSearchParams(given)}`, {
      method,
      headers: headers({ authorization: token.get() && `Bearer ${token.get()}` }),
      body,
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)].filter(Boolean)),
    });
    if (response.ok) return await response.text();
    const message = (await refusal(response)).replace(/^MOCK_[A-Z_]+: /, "");
    throw new Problem(message || `HTTP ${response.status}`, response.status);
  } catch (error) {
    if (error instanceof Problem || signal?.aborted) throw error;
    throw new Problem(`Cannot reach the mock at ${MOCK_URL}. It may have stopped.`, 0);
  }
}

export const get = async (path, query, signal) =>
  JSON.parse(await request("GET", path, { query, signal }));
export const change = async (method, path, options) =>
  JSON.parse(await request(method, path, options));

const polls = [];

/**
 * Run `task(signal)` again and again while the page is seen: less often, the longer it takes.
 * The result runs it at once, in place of any run that is under way. The header tells of any
 * problem that all tasks share, so only their own need `onProblem`.
 */
export function poll(task, onProblem = () => {}) {
  let current, timer;
  async function run() {
    clearTimeout(timer);
    current?.abort();
    current = new AbortController();
    const { signal } = current;
    const began = performance.now();
    try {
      if (!document.hidden) await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Problem) onProblem(error);
      else reportError(error);
    }
    const wait = Math.min(Math.max(POLL_MS, 4 * (performance.now() - began)), SLOWEST_POLL_MS);
    if (!signal.aborted) timer = setTimeout(run, wait);
  }
  polls.push(run);
  return run;
}

export const refreshAll = () => polls.forEach((run) => run());

document.addEventListener("visibilitychange", refreshAll);
