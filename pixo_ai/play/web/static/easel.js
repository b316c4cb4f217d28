// The words that a person has to draw. Each keeps its own unfinished drawing, also through a reload.
import { byId, element } from "./board.js";
import { once } from "./gestures.js";
import { Pad } from "./pad.js";
import { hidePanel, openPanel, showPanel } from "./panels.js";
import { keep, recall } from "./storage.js";

export class Easel {
  constructor(layout, handIn) {
    this.layout = layout;
    this.key = `drafts ${location.pathname}`;
    this.words = [];
    this.sketch = null;
    this.announced = new Set();
    this.pad = new Pad(byId("pad"), () => this.keepDraft());
    addEventListener("storage", () => this.followOtherTab());
    byId("undo").addEventListener("click", () => this.pad.keep(-1));
    byId("clear").addEventListener("click", () => this.pad.keep(0));
    byId("done").addEventListener("click", () => this.sketch && once(() => handIn(this.sketch.number, this.pad.strokes)));
    byId("open-easel").addEventListener("click", () => (openPanel() === "easel" ? showPanel(null) : this.open(this.mostPressing())));
  }

  // Another tab may hold the same seat, so drafts are read afresh, and only the one that has changed is written.
  get drafts() {
    return recall(this.key, {});
  }

  changeDraft(number, strokes) {
    keep(this.key, { ...this.drafts, [number]: strokes });
  }

  keepDraft() {
    if (this.sketch) this.changeDraft(this.sketch.number, this.pad.strokes);
  }

  followOtherTab() {
    const strokes = this.sketch && this.drafts[this.sketch.number];
    if (strokes && !this.pad.isPenDown) this.pad.load(strokes);
  }

  mostPressing() {
    const isBegun = (word) => this.drafts[word.number]?.length;
    const inBoxes = this.words.filter((word) => word.in_box);
    return inBoxes.find(isBegun) ?? inBoxes[0] ?? this.words.find(isBegun) ?? this.words[0];
  }

  open(sketch) {
    if (sketch.number !== this.sketch?.number) this.pad.load(this.drafts[sketch.number] ?? []);
    this.sketch = sketch;
    this.showWords();
    showPanel("easel");
  }

  // A word that goes into a box opens the easel once, but never takes the place of a drawing in progress.
  update(view) {
    const isGone = (word) => view.to_draw.every((other) => other.number !== word.number);
    for (const word of this.words.filter(isGone)) this.changeDraft(word.number, undefined);
    if (view.phase === "over") keep(this.key, null);
    this.words = view.to_draw;
    this.sketch = this.words.find((word) => word.number === this.sketch?.number) ?? null;
    if (!this.sketch) hidePanel("easel");
    const isDrawing = openPanel() === "easel" && this.pad.strokes.length > 0;
    const news = this.words.filter((word) => word.in_box && !this.announced.has(`${word.number} ${word.is_due}`));
    if (news.length && !isDrawing && !view.choices.length) {
      const next = this.mostPressing();
      this.announced.add(`${next.number} ${next.is_due}`);
      this.open(next);
    }
    this.showWords();
  }

  showWords() {
    const { sketch, words } = this;
    const isNeeded = words.some((word) => word.in_box);
    byId("open-easel").hidden = !words.length;
    byId("open-easel").textContent = isNeeded ? "✎ Draw" : "✎ Draw ahead";
    byId("open-easel").classList.toggle("urgent", isNeeded);
    if (!sketch) return;
    const place = sketch.in_box ? `for the ${this.layout.colours[sketch.box]} box` : "for later";
    byId("subject").replaceChildren(`Draw: ${sketch.word} `, element("span", { class: "note" }, `${place}, with no letters`));
    const tab = (word) =>
      element("button", { "aria-pressed": String(word.number === sketch.number), class: word.in_box && "urgent", onclick: () => this.open(word) }, word.word);
    const key = JSON.stringify([words, sketch.number]);
    if (byId("stock").dataset.key !== key) byId("stock").replaceChildren(...words.map(tab));
    byId("stock").dataset.key = key;
  }
}
