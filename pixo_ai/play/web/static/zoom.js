// One box, enlarged, with its wrong guesses.
import { byId, element } from "./board.js";
import { hidePanel, openPanel, showPanel } from "./panels.js";
import { sheet } from "./sheet.js";

export class Zoom {
  constructor(table) {
    this.table = table;
    this.box = null;
  }

  open(box, view) {
    this.box = box;
    showPanel("zoom");
    this.update(view);
  }

  update(view) {
    if (openPanel() !== "zoom") return;
    const { layout, names } = this.table;
    const { drawer, joker, on_board: isOnBoard, open_doors: openDoors } = view.scene.boxes[this.box];
    if (!isOnBoard) return hidePanel("zoom");
    const { pictures, word, wrong } = view.boxes[this.box];
    const whose = word ? `your “${word}”` : `drawn by ${names[drawer]}`;
    byId("zoom").replaceChildren(
      element("h2", {}, `The ${layout.colours[this.box]} ${joker ? "joker " : ""}box `, element("span", { class: "note" }, whose)),
      element("div", { class: "square" }, sheet(pictures, layout.palette[this.box], ~openDoors)),
      element("p", { class: "refuted" }, wrong.length ? `It is not: ${wrong.join(", ")}.` : "No wrong guess yet."));
  }
}
