// The latest guesses: in the prompt, at their boxes, and as the whole drawing when one leaves its box.
import { byId, clipped, element } from "./board.js";
import { sheet } from "./sheet.js";
import { nameOf, newsOf } from "./wording.js";

const REVEAL_MILLISECONDS = 2800;

// About one guess for each seat, and always this person's own if it is among the last two rounds'.
function latest(outcomes, table) {
  const players = table.names.length;
  const own = outcomes.slice(-2 * players).findLast((outcome) => outcome.seat === table.seat);
  return outcomes.filter((outcome, place) => outcome === own || place >= outcomes.length - players);
}

// The last word that was said at a box, until it is old or the box's next drawing begins to show.
export function saidAt(box, view, table) {
  const outcome = latest(view.outcomes, table).findLast((other) => other.box === box);
  if (!outcome || outcome !== view.outcomes.findLast((other) => other.box === box)) return null;
  if (outcome.reveals && view.scene.boxes[box].seen_doors && view.phase !== "over") return null;
  const word = clipped(outcome.word, 12);
  if (outcome.seat === null) return { text: `was ${word}`, isRight: false };
  return { text: outcome.correct ? `✓ ${word} +${outcome.points}` : `✗ ${word}`, isRight: outcome.correct };
}

export class News {
  constructor(table) {
    this.table = table;
    this.heard = null; // the number of the last outcome that this page has had
    this.waiting = [];
    byId("reveal").addEventListener("click", () => this.revealNext());
  }

  update({ outcomes }) {
    const isOwn = (outcome) => Number(outcome.seat === this.table.seat);
    const lines = latest(outcomes, this.table).toReversed().toSorted((first, second) => isOwn(second) - isOwn(first));
    byId("news").replaceChildren(...lines.map((outcome) => this.line(outcome)));
    if (this.heard !== null) this.waiting.push(...outcomes.filter((outcome) => outcome.reveals && outcome.number > this.heard));
    this.heard = outcomes.at(-1)?.number ?? 0;
    if (byId("reveal").hidden) this.revealNext();
  }

  line(outcome) {
    const mark = outcome.reveals ? sheet(outcome.pictures, this.table.layout.palette[outcome.box]) : element("span", { class: "mark" }, "✗");
    return element("li", { class: outcome.correct ? "right" : null }, mark, newsOf(outcome, this.table));
  }

  skipReveals() {
    this.waiting = [];
    this.revealNext();
  }

  allShown() {
    return new Promise((resume) => (byId("reveal").hidden ? resume() : (this.onAllShown = resume)));
  }

  revealNext() {
    clearTimeout(this.timer);
    const outcome = this.waiting.shift();
    byId("reveal").hidden = !outcome;
    if (!outcome) return this.onAllShown?.();
    const { table } = this;
    const scores = outcome.correct
      ? [`${nameOf(outcome.seat, table)} +${outcome.points}`, outcome.drawer_points && `${nameOf(outcome.drawer, table)} +${outcome.drawer_points}`]
      : ["Nobody named it"];
    byId("reveal").replaceChildren(
      sheet(outcome.pictures, table.layout.palette[outcome.box]),
      element("figcaption", {}, element("b", {}, outcome.word), scores.filter(Boolean).map((text) => element("span", {}, text))));
    this.timer = setTimeout(() => this.revealNext(), REVEAL_MILLISECONDS / (this.waiting.length ? 2 : 1));
  }
}
