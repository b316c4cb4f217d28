// Talking to the server, and saying what went wrong.
import { byId, element } from "./board.js";

const PATIENCE = 20_000;
const NO_ANSWER = "The server does not answer. Try again when it is back.";
const WAITING = "The server does not answer. Nothing is lost, and this page goes on when it is back.";
let shownError = null;

// `status` is 0 if no reply came, in which case the request may or may not have been carried out.
class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function api(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, content;
  try {
    response = await fetch("/api" + path, { ...options, signal: AbortSignal.timeout(PATIENCE) });
    content = await response.json();
  } catch {
    throw new Refusal(NO_ANSWER, 0);
  }
  if (!response.ok) throw new Refusal(content.error, response.status);
  return content;
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export function showError(error) {
  if (error.message === shownError) return;
  shownError = error.message;
  const lobby = error.status === 404 ? [" ", element("a", { href: `/${location.search}` }, "Go to the lobby")] : [];
  byId("error").replaceChildren(error.message, ...lobby);
  byId("error").scrollIntoView({ block: "nearest" });
}

// With a message, only if that is the one on show: a later one has yet to be read.
export function clearError(message = shownError) {
  if (message !== shownError) return;
  shownError = null;
  byId("error").replaceChildren();
}

// Ask until the server answers. A refusal is an answer. A body must be one that may safely arrive twice.
export async function insist(path, body) {
  for (let hasFailed = false; ; hasFailed = true) {
    try {
      const content = await api(path, body);
      if (hasFailed) clearError(WAITING);
      return content;
    } catch (error) {
      if (error.status) throw error;
      if (!hasFailed || !shownError) showError(new Error(WAITING));
      await pause(1000);
    }
  }
}

// Run something that the person asked for, and show the reason if it is refused.
export async function attempt(action) {
  try {
    clearError();
    await action();
  } catch (error) {
    showError(error);
  }
}

export function showNotice(notice) {
  byId("notice").textContent = notice;
  for (const place of document.querySelectorAll("#notice, #label")) place.hidden = !notice;
}
