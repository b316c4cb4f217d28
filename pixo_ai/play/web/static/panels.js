// The panels that take the board's place, one at a time. The stage never changes size, so nothing on it moves.
import { byId } from "./board.js";

const panels = [...document.querySelectorAll(".panel")];

export const openPanel = () => panels.find((panel) => !panel.hidden)?.id ?? null;

// null goes back to the board.
export function showPanel(id) {
  for (const panel of panels) panel.hidden = panel.id !== id;
  byId("close").hidden = id === null;
  byId("stage").dataset.panel = id ?? "";
  if (id === "log") byId("log-lines").scrollTop = byId("log-lines").scrollHeight;
}

export const hidePanel = (id) => openPanel() === id && showPanel(null);

for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => showPanel(openPanel() === button.dataset.opens ? null : button.dataset.opens));
}
byId("close").addEventListener("click", () => showPanel(null));
addEventListener("keydown", (event) => event.key === "Escape" && showPanel(null));
