// The task of one drawing: a sheet whose covered regions are buttons, what it has cost so far, and the final scores.
import { byId, element } from "./board.js";

// `regions` is a square of region numbers. Each region's area is made of its runs along the rows.
export function outlines(regions) {
  const areas = {};
  let borders = "";
  regions.forEach((row, y) => {
    let start = 0;
    row.forEach((region, x) => {
      if (region !== regions[y + 1]?.[x]) borders += `M${x} ${y + 1}h1`;
      if (region === row[x + 1]) return;
      borders += `M${x + 1} ${y}v1`;
      areas[region] = (areas[region] ?? "") + `M${start} ${y}H${x + 1}v1H${start}z`;
      start = x + 1;
    });
  });
  return { areas, borders, side: regions.length };
}

function covers({ areas, borders, side }, view, uncover) {
  const button = (region) => ({
    role: "button", tabindex: 0, "aria-label": `Uncover part ${region + 1}`,
    onclick: () => uncover(() => region, false),
    onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), uncover(() => region, true)),
  });
  const cover = (region) =>
    element("svg:path", { d: areas[region], class: "cover", "data-region": region, ...(view.allowed.includes(region) && button(region)) });
  const closed = Object.keys(areas).map(Number).filter((region) => region >= 0 && !view.open.includes(region));
  return element("svg:svg", { viewBox: `0 0 ${side} ${side}` }, closed.map(cover), element("svg:path", { d: borders, class: "borders" }));
}

// With no `outline`, the drawing appears in its own order, and one button shows more of it.
// `uncover` takes a function from the latest view to a region, and whether a key was pressed.
export function showDrawing(view, outline, uncover) {
  const picture = element("img", { src: view.picture, alt: "What is uncovered of the drawing" });
  byId("sheet").setAttribute("role", "group");
  byId("sheet").replaceChildren(element("div", { class: "regions" }, picture, outline && covers(outline, view, uncover)));
  byId("more").hidden = Boolean(outline);
  byId("more").disabled = !view.allowed.length;
  byId("more").onclick = (event) => uncover((latest) => latest.allowed[0], !event.detail);
  const left = view.left === null ? [] : [view.left ? `Uncover ${view.left} more.` : "Now guess."];
  const spent = view.spent || view.left === null ? [`This drawing has cost ${view.spent} points so far.`] : [];
  byId("price").textContent = [...left, ...spent].join(" ");
  byId("standing").hidden = false;
  for (const id of ["guess", "pass"]) byId(id).disabled = !view.may_guess;
}

export function showScores(scores) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  byId("scores").replaceChildren(
    row("th", ["On the same drawings", "Points a drawing"]),
    ...scores.map(([name, points], place) => row("td", [place ? `The agent “${name}”` : name, points.toFixed(1)])));
  byId("scores").hidden = false;
}
