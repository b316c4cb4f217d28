"use strict";
const home = location.pathname;
let view;

function show(fresh) {
  view = fresh;
  byId("form").hidden = view.over;
  byId("title").textContent = view.over ? "Thank you! That was the last one." : `Drawing ${view.trial + 1} of ${view.trials}`;
  if (view.over) return;
  byId("sheet").replaceChildren(...view.pictures.map((src, door) => (src ? element("img", { src, alt: "" }) : element("span", {}, LETTERS[door]))));
  byId("form").dataset.version = view.version;
  byId("word").value = "";
  byId("word").focus();
}

const answer = (word) => attempt(async () => show(await api(home + "/answer", { version: view.version, word })));

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  answer(byId("word").value);
});
byId("pass").addEventListener("click", () => answer(null));
byId("start").addEventListener("click", () => attempt(async () => location.assign((await api("/studies", {})).link)));
attempt(async () => {
  showNoticeAndWords(await api("/lobby"));
  if (home === "/") byId("welcome").hidden = false;
  else show(await api(home));
});
