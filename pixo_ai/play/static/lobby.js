"use strict";
const FIRST_CHOICES = ["person", "pretrained", "tactician", "greedy", "information", "threshold"];

attempt(async () => {
  const lobby = await api("/lobby");
  showNoticeAndWords(lobby);
  const options = (seat) => ["person", ...lobby.agents].map((name) =>
    element("option", { value: name, selected: name === FIRST_CHOICES[seat] },
      name + (lobby.privileged.includes(name) ? " (privileged: knows every word)" : "")));
  const places = FIRST_CHOICES.map((_, seat) =>
    element("li", {}, element("label", { class: "row" }, `Seat ${seat}`, element("select", { id: `seat${seat}` }, options(seat)))));
  const showPlaces = () => byId("places").replaceChildren(...places.slice(0, byId("players").value));
  byId("players").addEventListener("input", showPlaces);
  showPlaces();
});

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    const seats = [...byId("places").querySelectorAll("select")].map((select) => select.value);
    const { links } = await api("/games", { seats, pace: Number(byId("pace").value) });
    if (links.length === 1) return location.assign(links[0].link);
    byId("links").replaceChildren(
      element("h2", {}, "Give each person their own link"),
      ...links.map(({ seat, link }) =>
        element("p", {}, `Seat ${seat}: `, element("a", { href: link, target: "_blank" }, location.origin + link))));
  });
});
