// Steps through a recorded game. It follows board.js in one script, and uses its names.
const data = JSON.parse(byId("data").textContent);
const seatNames = data.names.map((name, seat) => `seat ${seat}: ${name}`);
const board = new Board(byId("board"), data.layout, seatNames);
const slider = byId("step");
const last = data.frames.length - 1;
const transcripts = [...document.querySelectorAll(".said")];
const placeOf = (card) => Number(card.dataset.place);
let timer = null;

function draftPicture({ picture, chosen }, place) {
  const title = `Draft ${place}${chosen ? ", which was chosen" : ""}`;
  const shown = picture ? element("img", { src: picture, alt: title }) : element("span", {}, `${place}`);
  return Object.assign(shown, { title, className: chosen ? "chosen" : "" });
}

function show() {
  const frame = data.frames[slider.valueAsNumber];
  const seat = byId("seat").selectedIndex;
  const isOwn = frame.scene.boxes.map((box) => box.drawer === seat); // a drawer knows its word, and guesses nothing
  const beliefs = frame.beliefs[data.views[seat]].map((best, box) => (isOwn[box] ? [] : best));
  const peeking = byId("peek").checked;
  const drawings = frame.drawings.map((number) => data.drawings[number]);
  const percent = ([word, share]) => `${word} ${Math.round(100 * share)}%`;
  board.draw(frame.scene, drawings.map((drawing, box) => ({
    pictures: drawing?.pictures,
    seeThrough: peeking && drawing?.pictures,
    label: !drawing?.pictures && beliefs[box].length ? percent(beliefs[box][0]) : null,
    chosen: box === frame.scene.focus && frame.scene.boxes[box].on_board,
  })));
  byId("drafts").replaceChildren(...(peeking ? data.drafts[slider.valueAsNumber] : []).map(draftPicture));
  byId("text").textContent = frame.text;
  for (const card of transcripts) card.hidden = placeOf(card) !== slider.valueAsNumber;
  byId("place").textContent = `event ${slider.valueAsNumber + 1} of ${last + 1}`;
  byId("seats").replaceChildren(...seatList(frame.scene, data.names, data.layout));
  byId("beliefs").replaceChildren(...drawings.map((drawing, box) =>
    element("li", {}, swatch(data.layout.palette[box]),
      element("b", {}, `${data.layout.colours[box]}${peeking && drawing ? ` (${drawing.word})` : ""}: `),
      beliefs[box].map(percent).join(", ") || (isOwn[box] ? "its own drawing" : "–"))));
}

function go(change) {
  slider.value = slider.valueAsNumber + change;
  if (timer && slider.valueAsNumber === last) playOrPause();
  show();
}

function playOrPause() {
  timer = timer ? clearInterval(timer) : setInterval(() => go(1), 600);
  byId("play").textContent = timer ? "Pause" : "Play";
}

slider.max = last;
byId("seat").append(...seatNames.map((name) => element("option", {}, name)));
byId("seat").selectedIndex = data.seat;
for (const id of ["step", "seat", "peek"]) byId(id).addEventListener("input", show);
byId("back").addEventListener("click", () => go(-1));
byId("next").addEventListener("click", () => go(1));
byId("play").addEventListener("click", playOrPause);
byId("next-said")?.addEventListener("click", () => {
  const next = transcripts.find((card) => placeOf(card) > slider.valueAsNumber) ?? transcripts[0];
  go(placeOf(next) - slider.valueAsNumber);
});
document.addEventListener("keydown", (event) => {
  const change = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!change || event.altKey || event.metaKey) return;
  event.preventDefault(); // the slider would step again, and the list would change the seat
  go(change);
});
show();
