// Requests to lesionkit: the token, the waiting when it is busy, and its errors in words.

import { ask, byId } from "./dom.js";

const BUSY_RETRIES = 5;
const FINAL_STATUSES = [400, 413, 415, 422];

export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== null && value !== undefined) form.append(name, value);
  }
  return form;
}

/** Fetch with the token, asking for it if the server wants one. Any status comes back as it is. */
export async function send(path, options = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(path, { ...options, headers }).catch(() => {
      throw new Error("lesionkit did not answer. Is it still running, and is the file still where it was?");
    });
    if (response.status !== 401) return response;
    byId("token-wrong").hidden = !token;
    const typed = await ask(byId("token-dialog"));
    if (typed === null) return response;
    sessionStorage.setItem("token", typed.trim());
  }
}

// A proxy in between may answer in its own words. What is `final` would only be refused again.
async function failureOf(response) {
  const { status } = response;
  const { message = `The request failed with status ${status}.` } = await response.json().catch(() => ({}));
  return Object.assign(new Error(message), { status, final: FINAL_STATUSES.includes(status) });
}

/** GET `path`, or POST `fields` to it. Throws the server's own message unless it succeeds. */
export async function request(path, fields) {
  const options = fields ? { method: "POST", body: formOf(fields) } : {};
  for (let attempt = 0; ; attempt++) {
    const response = await send(path, options);
    if (response.ok) return response;
    if (response.status !== 503 || attempt === BUSY_RETRIES) throw await failureOf(response);
    await new Promise((resolve) => setTimeout(resolve, 1000 * response.headers.get("Retry-After")));
  }
}

export const requestJson = async (path, fields) => (await request(path, fields)).json();
