// One gesture is one move. The next prompt, panel or page appears under the pointer, so the second half of a double
// click and the repeats of a held key must not answer it.
import { attempt, pause } from "./api.js";

const DOUBLE_CLICK = 280; // milliseconds; somebody who means both clicks takes 300 or more
const SAME_SPOT = 24; // pixels
const MOVES = "[data-moves] :is(button, a), .offered, .cover";
let underWay = null; // until the move is answered, and for a double click's time at least
let lastClick = { time: performance.now() }; // the one that opened this page may have a second half, at any spot

function showBusy(value) {
  for (const area of document.querySelectorAll("[data-moves]")) area.setAttribute("aria-disabled", value);
}

// Make a move, unless another is under way or was begun a moment ago. The buttons are dimmed for that long.
export async function once(action) {
  if (underWay) return;
  showBusy(true);
  await (underWay = Promise.all([attempt(action), pause(DOUBLE_CLICK)]));
  underWay = null;
  showBusy(false);
}

// For a move that does not depend on the answer to the last one, and so can wait for it.
export async function inTurn(action, isStillWanted) {
  while (underWay) await underWay;
  if (isStillWanted()) await once(action);
}

// What lies under the second click need not be a move: it may be a link, the sheet, or the button that clears it.
function isSecondHalf({ target, detail, clientX, clientY }) {
  const isSameSpot = !(Math.hypot(clientX - lastClick.x, clientY - lastClick.y) > SAME_SPOT);
  const isQuick = isSameSpot && performance.now() - lastClick.time < DOUBLE_CLICK;
  if (isQuick && target.closest(underWay ? `${MOVES}, #stage` : MOVES)) return true;
  // A slower one counts if it presses the same button again.
  return detail > 1 && Boolean(target.closest(MOVES)) && target.closest(MOVES) !== lastClick.control;
}

function swallowSecondHalf(event) {
  if (event.type === "click" && !event.detail) return; // made by a key
  if (isSecondHalf(event)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === "click") {
    lastClick = { time: performance.now(), x: event.clientX, y: event.clientY, control: event.target.closest(MOVES) };
  }
}

for (const kind of ["pointerdown", "click"]) addEventListener(kind, swallowSecondHalf, true);
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
once(() => {});
