// The words that may be guessed: as completions, and as a list to browse.
import { byId, element } from "./board.js";

export function showVocabulary(words, pick) {
  const sorted = words.toSorted((first, second) => first.localeCompare(second));
  const buttons = sorted.map((word) => element("button", { type: "button", onclick: () => pick(word) }, word));
  const filter = (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    for (const button of buttons) button.hidden = !button.textContent.toLowerCase().includes(wanted);
  };
  byId("words").replaceChildren(...sorted.map((value) => element("option", { value })));
  byId("vocabulary").replaceChildren(
    element("input", { id: "find", type: "search", placeholder: `Search ${words.length} words`, "aria-label": "Search the words", oninput: filter }),
    element("div", { class: "chips" }, buttons));
}
