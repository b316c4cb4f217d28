// A seat at the table: it keeps the latest view, and hands it to each part of the page.
import { api, attempt, clearError, insist, pause, showError, showNotice } from "./api.js";
import { Board, byId, element, seatList } from "./board.js";
import { Easel } from "./easel.js";
import { fillGallery } from "./gallery.js";
import { once } from "./gestures.js";
import { News, saidAt } from "./news.js";
import { markOver, rememberGame } from "./own_games.js";
import { hidePanel, openPanel, showPanel } from "./panels.js";
import { Prompt } from "./prompt.js";
import { showVocabulary } from "./vocabulary.js";
import { Zoom } from "./zoom.js";

const POLL_MILLISECONDS = 250;
const home = location.pathname;
const phone = matchMedia("(max-width: 800px)");
let table, view, board, prompt, easel, news, zoom;

// Replies can arrive out of order, and the stamp says which is the later.
function show(fresh) {
  if (view && fresh.stamp <= view.stamp) return;
  view = fresh;
  document.body.dataset.stamp = view.stamp;
  prompt.update(view);
  easel.update(view);
  news.update(view);
  zoom.update(view);
  drawBoard();
  byId("seats").replaceChildren(...seatList(view.scene, table.names, table.layout));
  for (const log of [byId("story"), byId("log-lines")]) {
    log.replaceChildren(...view.story.map((line) => element("li", {}, line)));
    log.scrollTop = log.scrollHeight;
  }
}

// If the reply is lost or the request refused, the game may have moved on all the same, and then all is well.
async function send(path, body, hasArrived) {
  try {
    show(await api(`${home}${path}?wait=0.2`, body));
  } catch (error) {
    show(await insist(`${home}?wait=0`));
    if (!hasArrived()) throw error.status ? error : new Error("That did not arrive. Please try again.");
  }
}

function move(action, word) {
  const { version, phase } = view;
  return once(async () => {
    news.skipReveals();
    await send("/move", { version, action, word }, () => view.version > version);
    if (phase !== "door") hidePanel("zoom");
  });
}

const handIn = (number, strokes) => send("/drawing", { number, strokes }, () => view.to_draw.every((word) => word.number !== number));

async function showHint() {
  const { version } = view;
  const { label, word } = await api(`${home}/hint`);
  if (view.version === version) byId("hint").textContent = `Hint from pretrained: ${label}${word ? `, and say “${word}”` : ""}.`;
}

// A click makes the move on a wide board. On a phone the boxes are too small to choose from, so a tap enlarges.
function pickBox(box) {
  const choice = view.choices.find((other) => other.box === box);
  if (choice && view.phase === "door" && !phone.matches) return move(choice.action);
  if (choice && prompt.target) prompt.aim(choice);
  zoom.open(box, view);
}

function aimed(box) {
  const isWorthEnlarging = phone.matches && view.scene.boxes[box].open_doors;
  if (openPanel() === "zoom" || (isWorthEnlarging && !openPanel())) zoom.open(box, view);
  drawBoard();
}

function drawBoard() {
  const chosen = prompt.target?.box ?? view.scene.focus;
  board.draw(view.scene, view.boxes.map((box, number) => ({
    pictures: box.pictures,
    wrong: box.wrong,
    label: box.word && `yours: ${box.word}`,
    seeThrough: box.word && box.pictures[0],
    said: saidAt(number, view, table),
    chosen: number === chosen,
    offered: view.choices.some((choice) => choice.box === number),
    pick: view.scene.boxes[number].on_board ? () => pickBox(number) : null,
  })));
}

function pickWord(word) {
  if (!byId("word")) return;
  byId("word").value = word;
  showPanel(null);
  prompt.aim(prompt.target);
}

function introduce() {
  const agents = Object.entries(table.notes);
  byId("agents").replaceChildren(...agents.map(([name, note]) => element("li", {}, element("b", {}, name), `: ${note}.`)));
  byId("about-agents").hidden = !agents.length;
  byId("jokers").hidden = ![4, 5].includes(table.names.length);
  showNotice(table.notice);
  showVocabulary(table.words, pickWord);
}

async function follow() {
  let failure = null;
  while (view?.phase !== "over") {
    try {
      show(await insist(`${home}?wait=0&seen=${view?.stamp ?? 0}`));
      if (failure) clearError(failure.message);
      failure = null;
    } catch (error) {
      showError((failure = error));
    }
    await pause(failure ? 8 * POLL_MILLISECONDS : POLL_MILLISECONDS);
  }
}

attempt(async () => {
  table = await insist(`${home}/table`).catch((error) => {
    document.body.classList.add("lost");
    byId("title").textContent = "This game does not open";
    throw error;
  });
  rememberGame(table.names, [{ seat: table.seat, link: home }]);
  table.names[table.seat] += " (you)";
  board = new Board(byId("board"), table.layout, table.names);
  easel = new Easel(table.layout, handIn);
  news = new News(table);
  zoom = new Zoom(table);
  prompt = new Prompt(table, {
    move,
    aimed,
    hint: () => attempt(showHint),
    draw: (sketch) => easel.open(sketch),
    showDrawings: () => showPanel("gallery"),
  });
  introduce();
  await follow();
  markOver(home);
  fillGallery(await insist(`${home}/ending`), table);
  await news.allShown();
  showPanel("gallery");
});
