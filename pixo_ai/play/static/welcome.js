// A study's first page: instructions, consent, and a Start that makes one participant however often it is pressed.
import { api, showNotice } from "./api.js";
import { byId } from "./board.js";
import { once } from "./gestures.js";
import { keep, recall } from "./storage.js";

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(24));
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_");
}

export function welcome(study) {
  const code = new URLSearchParams(location.search).get(study.code_key)?.trim() || null;
  const key = `study ${study.study} ${code ?? ""}`;

  function show() {
    const hasBegun = Boolean(recall(key)?.hasBegun);
    byId("start").textContent = hasBegun ? "Go on" : "Start";
    byId("other").hidden = !hasBegun || code !== null;
    byId("consent").hidden = hasBegun || !study.consent;
  }

  // The token is kept before it is sent, so that even a Start whose reply was lost counts once.
  async function start() {
    if (!recall(key)) keep(key, { token: newToken() });
    const { token } = recall(key);
    let link;
    try {
      ({ link } = await api("/studies", { token, code, consent: byId("agree").checked }));
    } catch (error) {
      keep(key, { token });
      show();
      throw error;
    }
    keep(key, { token, hasBegun: true });
    location.assign(link);
  }

  function startOver() {
    keep(key, null);
    byId("agree").checked = false;
    show();
  }

  if (study.instructions) byId("instructions").textContent = study.instructions;
  byId("consent-text").textContent = study.consent;
  byId("saved").textContent = `You will see ${study.trials} drawing${study.trials > 1 ? "s" : ""}. Your guesses and the time that they take are saved, ` +
    (code ? `under your code ${code}.` : "without your name.");
  byId("start").addEventListener("click", () => once(start));
  byId("other").addEventListener("click", startOver);
  addEventListener("pageshow", show);
  showNotice(study.notice);
  show();
  byId("welcome").hidden = false;
}
