// Talking to the server, and saying what went wrong.
import { byId, element } from "./board.js";

const PATIENCE = 20_000;
const NO_ANSWER = "The server does not answer. Nothing is lost, and this page goes on when it is back.";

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
  const lobby = error.status === 404 ? [" ", element("a", { href: "/" }, "Go to the lobby")] : [];
  byId("error").replaceChildren(error.message, ...lobby);
}

export const clearError = () => byId("error").replaceChildren();

// Ask until the server answers. A refusal is an answer.
export async function insist(path) {
  for (let hasFailed = false; ; hasFailed = true) {
    try {
      const content = await api(path);
      if (hasFailed) clearError();
      return content;
    } catch (error) {
      if (error.status) throw error;
      showError(error);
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
  byId("notice").hidden = !notice;
}
