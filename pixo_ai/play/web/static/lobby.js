// Choosing the seats, and the list of this browser's games.
import { api, attempt, insist, showNotice } from "./api.js";
import { byId, element } from "./board.js";
import { once } from "./gestures.js";
import { forgetGame, ownGames, rememberGame } from "./own_games.js";

const FIRST_CHOICES = ["person", "champion", "tactician", "greedy", "information", "threshold"];

function placeAt(seat, lobby) {
  const options = ["person", ...lobby.agents].map((name) =>
    element("option", { value: name, selected: name === FIRST_CHOICES[seat] }, name + (lobby.privileged.includes(name) ? " (privileged)" : "")));
  const note = element("p", { class: "note" });
  const explain = () => (note.textContent = lobby.notes[select.value] ?? "plays in a browser, by a link of their own");
  const select = element("select", { id: `seat${seat}`, oninput: explain }, options);
  explain();
  return element("li", {}, element("label", {}, element("span", {}, `Seat ${seat}`), select), note);
}

function gameEntry({ names, links, dealt, isOver }) {
  const forget = () => {
    if (isOver || confirm("Without its links, nobody can open this game again. Forget them?")) forgetGame(links[0].link);
    showGames();
  };
  const when = new Date(dealt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return element("div", { class: "own-game" },
    element("p", {}, element("b", {}, names.join(", "))),
    element("p", { class: "note" }, when, isOver ? ", finished " : " ", element("button", { class: "quiet", onclick: forget }, "Forget")),
    links.length > 1 && !isOver && element("p", {}, "Give each person their own link."),
    links.map(({ seat, link }) =>
      element("p", {}, `Seat ${seat}: `, element("a", { href: link, target: links.length > 1 && "_blank" }, location.origin + link))));
}

function showGames() {
  const games = ownGames();
  byId("links").replaceChildren(...(games.length ? [element("h2", {}, "Your games"), ...games.map(gameEntry)] : []));
}

async function deal() {
  const seats = [...byId("places").querySelectorAll("select")].map((select) => select.value);
  const { links } = await api("/games", { seats, pace: Number(byId("pace").value) });
  rememberGame(seats, links);
  showGames();
  if (links.length === 1) location.assign(links[0].link);
  else byId("links").querySelector("a").focus();
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  once(deal);
});
addEventListener("pageshow", showGames);
showGames();
attempt(async () => {
  const lobby = await insist("/lobby");
  const places = FIRST_CHOICES.map((_, seat) => placeAt(seat, lobby));
  const showPlaces = () => byId("places").replaceChildren(...places.slice(0, byId("players").value));
  byId("players").addEventListener("input", showPlaces);
  showPlaces();
  showNotice(lobby.notice);
});
