// The games that this browser has dealt or sat in, newest first. The server keeps no link, so this is their only list.
import { keep, recall } from "./storage.js";

const MOST = 50;
const holds = (game, link) => game.links.some((place) => place.link === link);

export const ownGames = () => recall("games", []);

export function rememberGame(names, links) {
  if (ownGames().some((game) => holds(game, links[0].link))) return;
  keep("games", [{ names, links, dealt: Date.now(), isOver: false }, ...ownGames()].slice(0, MOST));
}

export const markOver = (link) => keep("games", ownGames().map((game) => (holds(game, link) ? { ...game, isOver: true } : game)));
export const forgetGame = (link) => keep("games", ownGames().filter((game) => !holds(game, link)));
