"use strict";
const home = location.pathname;
const pad = new Pad(byId("pad"));
const PROMPTS = {
  drop: ["Drop a word", "You keep four of these six to draw. A drawing that others can name earns you points, so drop the hard ones."],
  fill: ["Fill your box", "A word from your stock is back in play at once. A new card keeps you away for two turns while you draw."],
  road: ["Turn a door to the road", "While that door is open, it blocks the shortcut that runs past the box. A dot marks it."],
  roll: ["Your turn", "A letter opens or closes that door on a box of your choice. + and − push an opponent one step."],
  door: ["Open or close door", "A right guess moves you one field for each closed door. Know a drawing already? Close a door first."],
  push: ["Push an opponent", "You must move one of them a step. Take care: a pawn that is pushed to its finish wins."],
  guess: ["Guess a drawing, or pass", "You move one field for each closed door, and the drawer moves 2. A wrong guess costs nothing."],
  round: ["Guessing round!", "All four doors are open, so everyone guesses in turn. The first to be right moves 4, and the drawer nothing."],
};
let table, board, view, shownView, shownPrompt, sketch, target;
let asked = 0;

// Answers can arrive out of order, so only that to the latest request is shown.
async function update(path = "", body = undefined) {
  const number = ++asked;
  const fresh = await api(home + path, body);
  if (number === asked) show(fresh);
}

const move = (action, word) => attempt(() => update("/move", { version: view.version, action, word }));
const isGuessing = () => ["guess", "round"].includes(view.phase) && view.choices.length > 0;

function drawBoard() {
  board.draw(view.scene, view.boxes.map((box, number) => {
    const choice = view.choices.find((other) => other.box === number);
    return {
      pictures: box.pictures,
      label: box.word && `yours: ${box.word}`,
      seeThrough: box.word && box.pictures[0],
      chosen: isGuessing() ? target?.box === number : view.scene.focus === number && view.scene.boxes[number].on_board,
      pick: choice && (() => (isGuessing() ? aim(choice) : move(choice.action))),
    };
  }));
}

function aim(choice) {
  target = choice;
  for (const button of byId("controls").querySelectorAll("[data-action]")) {
    if (button.hasAttribute("aria-pressed")) button.setAttribute("aria-pressed", button.dataset.action === String(choice.action));
  }
  const wrong = view.boxes[choice.box].wrong;
  byId("wrong").textContent = wrong.length ? `It is not: ${wrong.join(", ")}.` : "";
  byId("word").focus({ preventScroll: true });
  drawBoard();
}

function choiceButton(choice, onclick, attributes = {}) {
  const colour = choice.box === undefined ? null : swatch(table.layout.palette[choice.box]);
  return element("button", { type: "button", "data-action": choice.action, onclick, ...attributes }, colour, choice.label);
}

function guessForm() {
  const boxes = view.choices.filter((choice) => choice.box !== undefined);
  const pass = view.choices.at(-1);
  const onsubmit = (event) => {
    event.preventDefault();
    move(target.action, byId("word").value);
  };
  return element("form", { onsubmit },
    element("div", { class: "row" }, boxes.map((choice) => choiceButton(choice, () => aim(choice), { "aria-pressed": "false" }))),
    element("p", { id: "wrong", class: "note" }),
    element("div", { class: "row" },
      element("input", { id: "word", list: "words", autocomplete: "off", autocapitalize: "off", required: true, placeholder: "Your guess", "aria-label": "Your guess" }),
      element("button", { id: "guess", class: "main" }, "Guess"),
      choiceButton(pass, () => move(pass.action), { id: "pass" })));
}

async function showHint() {
  const { label, word } = await api(home + "/hint");
  byId("hint").textContent = `pretrained would choose: ${label}${word ? `, and say “${word}”` : ""}.`;
}

function promptOf() {
  const { scene, phase, waiting_for: waiting } = view;
  if (phase === "over") {
    const title = scene.winner === table.seat ? "You win!" : scene.winner === null ? "Nobody wins." : `${table.names[scene.winner]} wins.`;
    return [title, "The game is saved.", element("a", { href: "/" }, "Play again")];
  }
  if (waiting.includes(table.seat)) return ["Your drawing is due", "The table goes on as soon as it is in its box."];
  if (waiting.length) return [`Waiting for ${table.names[waiting[0]]} to draw`, ""];
  if (scene.seat !== table.seat) return [`${table.names[scene.seat]} is playing…`, view.story.at(-1)];
  const [title, rule] = PROMPTS[phase];
  if (phase === "roll") return [title, rule, element("button", { id: "roll", class: "main", onclick: () => move(null) }, "Roll the die")];
  const choices = isGuessing() ? guessForm() : element("div", { class: "row" }, view.choices.map((choice) => choiceButton(choice, () => move(choice.action))));
  const hint = element("button", { id: "advise", class: "quiet", onclick: () => attempt(showHint) }, "Hint");
  return [phase === "door" ? `${title} ${scene.face}` : title, rule, choices, hint];
}

// The prompt is rebuilt only when it changes, so that typing and focus survive polling.
function showPrompt() {
  const key = JSON.stringify([view.version, view.waiting_for]);
  if (key === shownPrompt) return;
  shownPrompt = key;
  const [title, rule, ...controls] = promptOf();
  byId("title").textContent = title;
  byId("rule").textContent = rule;
  byId("hint").textContent = "";
  byId("controls").replaceChildren(...controls);
  byId("prompt").classList.toggle("yours", controls.length > 0);
  const boxes = view.choices.filter((choice) => choice.box !== undefined);
  const openness = ({ box }) => view.boxes[box].pictures.filter(Boolean).length + 4 * (box === view.scene.focus);
  if (isGuessing()) aim(boxes.reduce((best, choice) => (openness(choice) > openness(best) ? choice : best)));
  else byId("controls").querySelector("button, a")?.focus({ preventScroll: true });
}

// A word in a box comes before one in stock, but never takes the place of a drawing that has been begun.
function showEasel(wanted = null) {
  const current = view.to_draw.find((other) => other.number === sketch?.number);
  const next = wanted || (pad.strokes.length && current) || view.to_draw.find((other) => other.in_box) || current;
  if (next?.number !== sketch?.number) pad.keep(0);
  sketch = next;
  byId("easel").hidden = !sketch;
  byId("subject").textContent = sketch ? `Draw: ${sketch.word}` : "";
  const spare = view.to_draw.filter((other) => other.number !== sketch?.number);
  const key = spare.map((other) => other.number).join();
  if (byId("stock").dataset.key === key) return;
  byId("stock").dataset.key = key;
  byId("stock").replaceChildren(...(spare.length ? [element("span", { class: "note" }, "Draw ahead:")] : []),
    ...spare.map((other) => element("button", { class: "quiet", onclick: () => showEasel(other) }, other.word)));
}

function show(fresh) {
  if (JSON.stringify(fresh) === shownView) return;
  [view, shownView] = [fresh, JSON.stringify(fresh)];
  showPrompt();
  showEasel();
  drawBoard();
  byId("seats").replaceChildren(...seatList(view.scene, table.names, table.layout));
  byId("story").replaceChildren(...view.story.map((line) => element("li", {}, line)));
  byId("story").scrollTop = byId("story").scrollHeight;
}

async function poll(hasFailed = false) {
  try {
    await update();
    if (hasFailed) byId("error").textContent = "";
    if (view?.phase !== "over") setTimeout(poll, 250);
  } catch (error) {
    byId("error").textContent = error.message;
    setTimeout(() => poll(true), 2000);
  }
}

byId("undo").addEventListener("click", () => pad.keep(-1));
byId("clear").addEventListener("click", () => pad.keep(0));
byId("done").addEventListener("click", () => attempt(() => update("/drawing", { number: sketch.number, strokes: pad.strokes })));
attempt(async () => {
  table = await api(home + "/table");
  table.names[table.seat] += " (you)";
  board = new Board(byId("board"), table.layout, table.names);
  showNoticeAndWords(table);
  pad.paint();
  poll();
});
