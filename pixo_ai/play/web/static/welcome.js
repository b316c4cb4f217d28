// A study's first page: instructions, consent, and a Start that makes one participant however often it is pressed.
import { insist, showNotice } from "./api.js";
import { byId } from "./board.js";
import { once } from "./gestures.js";
import { keep, recall } from "./storage.js";

const USUAL_INSTRUCTIONS = byId("instructions").textContent;
let study, code, key;

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(24));
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_");
}

// Whoever has a token may have begun, even if no reply said so.
function showButtons() {
  const hasBegun = Boolean(recall(key));
  byId("start").textContent = hasBegun ? "Go on" : "Start";
  byId("other").hidden = !hasBegun || code !== null;
  byId("consent").hidden = hasBegun || !study.consent;
}

function show(fresh) {
  if (fresh.shown !== study?.shown) byId("agree").checked = false;
  study = fresh;
  code = new URLSearchParams(location.search).get(study.code_key)?.trim() || null;
  key = `study ${study.study} ${code ?? ""}`;
  byId("instructions").textContent = study.instructions ?? USUAL_INSTRUCTIONS;
  byId("terms").textContent = study.terms ?? "";
  byId("consent-text").textContent = study.consent;
  byId("saved").textContent = `You will see ${study.trials} drawing${study.trials > 1 ? "s" : ""}. Your guesses and the time that they take are saved, ` +
    (code ? `under your code ${code}.` : "without your name.");
  showNotice(study.notice);
  showButtons();
}

// The token is kept before it is sent, so that even a Start whose reply was lost counts once.
async function start() {
  const isNew = !recall(key);
  if (isNew) keep(key, { token: newToken() });
  const consent = !byId("consent").hidden && byId("agree").checked;
  try {
    const { link } = await insist("/studies", { token: recall(key).token, code, consent, shown: study.shown });
    location.assign(link + location.search); // so that a way back to the lobby keeps the participant's code
  } catch (error) {
    if (isNew || error.status === 409) keep(key, null); // a token that the server knows is never refused so
    show(await insist("/lobby"));
    throw error;
  }
}

function startOver() {
  keep(key, null);
  byId("agree").checked = false;
  showButtons();
}

export function welcome(lobby) {
  byId("start").addEventListener("click", () => once(start));
  byId("other").addEventListener("click", startOver);
  addEventListener("pageshow", showButtons);
  show(lobby);
  byId("welcome").hidden = false;
}
