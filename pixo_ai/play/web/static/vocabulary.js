// The words that may be guessed: as completions, and as a list to browse.
import { api } from "./api.js";
import { byId, element } from "./board.js";

export function showVocabulary(words, pick) {
  const sorted = words.toSorted((first, second) => first.localeCompare(second));
  const buttons = sorted.map((word) => element("button", { type: "button", onclick: () => pick(word) }, word));
  // Letters match at once. The server then adds what they would mean as a guess.
  const filter = async ({ target: field }) => {
    const typed = field.value;
    for (const button of buttons) button.hidden = !button.textContent.toLowerCase().includes(typed.trim().toLowerCase());
    const meant = await api(`${location.pathname}/words?${new URLSearchParams({ typed })}`).catch(() => []);
    if (field.value === typed) for (const button of buttons) button.hidden &&= !meant.includes(button.textContent);
  };
  byId("words").replaceChildren(...sorted.map((value) => element("option", { value })));
  byId("vocabulary").replaceChildren(
    element("input", { id: "find", type: "search", maxlength: 200, placeholder: `Search ${words.length} words`, "aria-label": "Search the words", oninput: filter }),
    element("div", { class: "chips" }, buttons));
}
