// One gesture is one move. The next prompt, panel or page appears under the pointer, so the second half of a double
// click and the repeats of a held key must not answer it.
import { attempt, pause } from "./api.js";

const DOUBLE_CLICK = 400;
let isBusy = false; // until the move is answered, and for a double click's time at least
let isRecent = false; // for a double click's time

function setBusy(value) {
  isBusy = value;
  for (const area of document.querySelectorAll("[data-moves]")) area.setAttribute("aria-disabled", value);
}

async function outlastDoubleClick() {
  isRecent = true;
  await pause(DOUBLE_CLICK);
  isRecent = false;
}

// Make a move, unless another is under way or was begun a moment ago.
export async function once(action) {
  if (isBusy) return;
  setBusy(true);
  await Promise.all([attempt(action), outlastDoubleClick()]);
  setBusy(false);
}

// What lies under the second click need not be a move: it may be a link, the sheet, or the button that clears it.
function swallowSecondClick(event) {
  const isSecond = isRecent && event.target.closest("[data-moves] :is(button, a), #stage");
  const isSlowSecond = event.detail > 1 && event.target.closest("[data-moves] :is(button, a), .offered");
  if (isSecond || isSlowSecond) {
    event.preventDefault();
    event.stopPropagation();
  }
}

for (const kind of ["pointerdown", "click"]) addEventListener(kind, swallowSecondClick, true);
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
once(() => {}); // the click that opened this page may have a second half
