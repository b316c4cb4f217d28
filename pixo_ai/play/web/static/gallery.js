// The drawings of a finished game, with what the eyes made of the person's own.
import { LETTERS, byId, element } from "./board.js";
import { sheet } from "./sheet.js";
import { nameOf } from "./wording.js";

function fate(outcome, table) {
  if (!outcome) return "It was never guessed.";
  return outcome.correct ? `${nameOf(outcome.seat, table)} guessed it, +${outcome.points}.` : "Nobody named it.";
}

function ownDrawing({ word, pictures, eyes, outcome }, table) {
  const whole = eyes.whole.map((belief) => `${belief.word} ${Math.round(100 * belief.probability)}%`);
  const byDoor = eyes.by_door.map((best, door) => `${LETTERS[door]} ${best}`);
  return element("figure", { class: "own" }, sheet(pictures, "var(--line)"),
    element("figcaption", {},
      element("p", {}, element("b", {}, word), " ", element("span", { class: "note" }, fate(outcome, table))),
      element("p", {}, `The eyes saw: ${whole.join(", ")}.`),
      element("p", { class: "note" }, `Through one door: ${byDoor.join(", ")}.`)));
}

function othersDrawing({ word, pictures, outcome }, table) {
  return element("figure", {}, sheet(pictures, table.layout.palette[outcome.box]),
    element("figcaption", {}, element("b", {}, word), element("p", { class: "note" }, `by ${table.names[outcome.drawer]}`)));
}

export function fillGallery({ own, others }, table) {
  byId("drawings").replaceChildren(
    element("h3", {}, "Yours, and what the agents' eyes made of them"),
    ...own.map((drawing) => ownDrawing(drawing, table)),
    element("h3", {}, others.length ? "The others'" : "None of the others' left its box"),
    element("div", { class: "others" }, others.map((drawing) => othersDrawing(drawing, table))));
}
