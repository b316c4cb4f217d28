// What the prompt says. It explains only the choices that are on offer.

const NEW_CARD = 12; // its number among the engine's actions

const ifAny = (items, test, text) => (items.some(test) ? text : "");
const sentences = (...parts) => parts.filter(Boolean).join(" ");

function filling({ scene, choices }, box) {
  return [`Fill ${box}`, sentences(
    scene.boxes[scene.focus].joker && `★ It is a joker box, and yours ${scene.turn ? "until somebody else guesses it" : "by lot"}.`,
    scene.turn ? "A word from your stock is back in play at once." : "Choose the word that you will draw for it.",
    ifAny(choices, (choice) => choice.action === NEW_CARD, "A new card keeps you away for two turns while you draw."))];
}

function turning({ scene, boxes }, box) {
  return [`Turn ${box}`, `It gets your “${boxes[scene.focus].word}”. Choose the door that faces the road: while that door is open, it blocks the shortcut beside the box.`];
}

function opening({ scene, choices }) {
  const canClose = choices.some((choice) => choice.label.startsWith("Close"));
  const canOpen = choices.some((choice) => choice.label.startsWith("Open"));
  const verb = canOpen && canClose ? "open or close" : canOpen ? "open" : "close";
  return [`You rolled ${scene.face}: ${verb} that door`, sentences(
    "Then you may guess, for one field for each door that is closed.",
    canClose && "If you know a drawing already, closing a door earns one more.")];
}

function pushing({ scene }) {
  return scene.face === "+"
    ? ["You rolled +: push a pawn on", "You must move an opponent a step. A pawn that is pushed to its finish wins."]
    : ["You rolled −: push a pawn back", "You must move an opponent a step, though nobody goes behind their start."];
}

const PROMPTS = {
  drop: ({ choices }) => [
    choices.length > 5 ? "Drop two words" : "Drop one more word",
    "You keep four words to draw. You move when others name your drawing, so drop the hard ones."],
  fill: filling,
  road: turning,
  roll: () => ["Your turn", "A letter opens or closes that door on a box of your choice. + and − push an opponent one step."],
  door: opening,
  push: pushing,
  guess: () => ["Guess a drawing, or pass", "You move one field for each closed door, and the drawer 2. A wrong guess costs nothing."],
  round: (_, box) => [`Guessing round at ${box}!`, "All four doors are open, so everybody guesses in turn. The first to be right moves 4, and the drawer stays."],
};

// The title and the rule for a person who is to choose.
export const askFor = (view, table) => PROMPTS[view.phase](view, `the ${table.layout.colours[view.scene.focus]} box`);

export function endingOf({ winner }, table) {
  if (winner === null) return "Nobody wins: the turns have run out.";
  return winner === table.seat ? "You win!" : `${table.names[winner]} wins.`;
}

export const nameOf = (seat, table) => (seat === table.seat ? "You" : table.names[seat]);

// A guess or a discard, in a line.
export function newsOf(outcome, table) {
  const box = table.layout.colours[outcome.box];
  if (outcome.seat === null) return `Nobody named ${box}. It was “${outcome.word}”.`;
  const guess = `${nameOf(outcome.seat, table)}: “${outcome.word}” at ${box}`;
  return outcome.correct ? `${guess}, right: +${outcome.points}` : `${guess}, wrong`;
}
