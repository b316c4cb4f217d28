// The card that asks a person for their move.
import { byId, element, swatch } from "./board.js";
import { askFor, endingOf } from "./wording.js";

// Somebody who is typing in the list of words must not find that their next key has made a move.
function offerFocus(control) {
  if (document.activeElement !== byId("find")) control?.focus({ preventScroll: true });
}

export class Prompt {
  // `actions` has move(action, word), hint(), draw(sketch), aimed(box) and showDrawings().
  constructor(table, actions) {
    this.table = table;
    this.actions = actions;
    this.target = null; // the choice that a guess is aimed at
    this.key = null;
  }

  // It is rebuilt only when the question changes, so that typing and focus survive the news.
  update(view) {
    this.view = view;
    const due = view.to_draw.find((word) => word.is_due);
    const key = JSON.stringify([view.version, view.waiting_for, due?.number]);
    if (key === this.key) return;
    this.key = key;
    this.target = null;
    const [title, rule, ...controls] = this.question(view, due);
    byId("title").textContent = title;
    byId("rule").textContent = rule;
    byId("hint").textContent = "";
    byId("controls").replaceChildren(...controls);
    byId("prompt").classList.toggle("yours", controls.length > 0);
    if (byId("word")) this.aim(this.mostOpen());
    else offerFocus(byId("controls").querySelector("button, a"));
  }

  question(view, due) {
    const { table, actions } = this;
    const { scene, phase, waiting_for: waiting } = view;
    if (phase === "over") return [endingOf(scene, table), "The game is saved. The replay also opens the boxes that nobody guessed.", this.farewell()];
    if (due) {
      const draw = element("button", { id: "draw-due", onclick: () => actions.draw(due) }, `Draw “${due.word}”`);
      return [`Your “${due.word}” is due`, `The table goes on as soon as it is in the ${table.layout.colours[due.box]} box.`, element("div", { class: "row" }, draw)];
    }
    if (waiting.length) return [`Waiting for ${table.names[waiting[0]]} to draw`, ""];
    if (scene.seat !== table.seat) return [`${table.names[scene.seat]} is playing…`, view.story.at(-1)];
    if (phase === "roll") {
      return [...askFor(view, table), element("div", { class: "row" }, element("button", { id: "roll", class: "main wide", onclick: () => actions.move(null) }, "Roll the die"))];
    }
    const choices = ["guess", "round"].includes(phase)
      ? this.guessForm(view.choices)
      : element("div", { class: "choices" }, view.choices.map((choice) => this.button(choice, () => actions.move(choice.action))));
    return [...askFor(view, table), choices, element("button", { id: "advise", class: "quiet", onclick: actions.hint }, "Hint")];
  }

  farewell() {
    return element("div", { class: "row" },
      element("button", { id: "show-drawings", onclick: this.actions.showDrawings }, "Drawings"),
      element("a", { id: "replay", class: "button", href: `${location.pathname}/replay` }, "Replay"),
      element("a", { id: "again", class: "button main", href: "/" }, "New game"));
  }

  button(choice, onclick, attributes = {}) {
    const colour = choice.box === undefined ? null : swatch(this.table.layout.palette[choice.box]);
    return element("button", { type: "button", "data-action": choice.action, onclick, ...attributes }, colour, choice.label);
  }

  guessForm(choices) {
    const boxes = choices.filter((choice) => choice.box !== undefined);
    const pass = choices.at(-1);
    const onsubmit = (event) => {
      event.preventDefault();
      this.actions.move(this.target.action, byId("word").value);
    };
    return element("form", { onsubmit },
      element("div", { class: "targets" }, boxes.map((choice) => this.button(choice, () => this.aim(choice), { "aria-pressed": "false" }))),
      element("div", { class: "row guess" },
        element("input", { id: "word", list: "words", autocomplete: "off", autocapitalize: "off", maxlength: 200, required: true, "aria-label": "Your guess" }),
        element("button", { id: "guess", class: "main" }, "Guess"),
        this.button(pass, () => this.actions.move(pass.action), { id: "pass" })),
      element("p", { id: "wrong", class: "note" }));
  }

  // The box that was just touched, or else the one that shows most.
  mostOpen() {
    const { choices, boxes, scene } = this.view;
    const openness = ({ box }) => (box === scene.focus ? Infinity : boxes[box].pictures.filter(Boolean).length);
    return choices.filter((choice) => choice.box !== undefined).reduce((best, choice) => (openness(choice) > openness(best) ? choice : best));
  }

  aim(choice) {
    this.target = choice;
    for (const button of byId("controls").querySelectorAll("[aria-pressed]")) {
      button.setAttribute("aria-pressed", button.dataset.action === String(choice.action));
    }
    const { wrong } = this.view.boxes[choice.box];
    byId("wrong").textContent = wrong.length ? `It is not: ${wrong.join(", ")}.` : "";
    byId("word").placeholder = `What is in ${choice.label}?`;
    // On a touch screen the keyboard would cover the drawing before it has been looked at.
    if (!matchMedia("(pointer: coarse)").matches) offerFocus(byId("word"));
    this.actions.aimed(choice.box);
  }
}
