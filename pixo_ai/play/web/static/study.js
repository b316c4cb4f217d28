// A participant's trials: one view at a time, with a guess after each, or in the task of one drawing at a view of their choice.
import { api, attempt, insist, showNotice } from "./api.js";
import { byId } from "./board.js";
import { inTurn, once } from "./gestures.js";
import { sheet } from "./sheet.js";
import { outlines, showDrawing, showScores } from "./study_reveal.js";
import { showVocabulary } from "./vocabulary.js";
import { welcome } from "./welcome.js";

const home = location.pathname;
let view, outline, isUncoveringByKey;

function show(fresh) {
  if (fresh.version === view?.version) return;
  const isSameDrawing = fresh.picture && fresh.trial === view?.trial;
  view = fresh;
  byId("form").hidden = byId("browse").hidden = view.over;
  byId("thanks").hidden = !view.over;
  byId("title").textContent = view.over ? "Thank you! That was the last one." : `Drawing ${view.trial + 1} of ${view.trials}`;
  byId("completion").textContent = view.completion_code ?? "";
  if (view.scores) showScores(view.scores);
  if (view.over) return;
  if (view.picture) showDrawing(view, outline, uncover);
  else byId("sheet").replaceChildren(sheet(view.pictures, "var(--accent)"));
  byId("progress").value = (view.picture ? view.trial : view.version / view.pictures.length) / view.trials;
  byId("form").dataset.version = view.version;
  if (!isSameDrawing) byId("word").value = "";
  moveFocus(isSameDrawing && isUncoveringByKey);
}

// The Enter after the one that uncovered must not guess, and a phone's keyboard would cover the regions.
function moveFocus(staysOnSheet) {
  if (staysOnSheet) {
    if (outline) byId("sheet").focus({ preventScroll: true });
  } else if (!view.picture || matchMedia("(hover: hover)").matches) byId("word").focus({ preventScroll: true });
}

function uncover(regionIn, isByKey) {
  const { trial } = view;
  isUncoveringByKey = isByKey;
  inTurn(() => answer({ action: regionIn(view) }), () => view.trial === trial && view.allowed?.includes(regionIn(view)));
}

// If the reply is lost or the answer refused, the server may be a view ahead. An answer is never sent twice unasked.
async function answer(move) {
  const { version } = view;
  try {
    show(await api(home + "/answer", { version, ...move }));
  } catch (error) {
    show(await insist(home));
    if (view.version === version) throw error.status ? error : new Error("That answer did not arrive. Please give it again.");
  }
}

function pickWord(word) {
  byId("word").value = word;
  byId("browse").open = false;
  byId("word").focus();
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  once(() => answer({ word: byId("word").value }));
});
byId("pass").addEventListener("click", () => once(() => answer({ word: null })));
attempt(async () => {
  const study = await insist("/lobby");
  if (home === "/") return welcome(study);
  outline = study.regions && outlines(study.regions);
  showNotice(study.notice);
  showVocabulary(study.words, pickWord);
  show(await insist(home));
});
