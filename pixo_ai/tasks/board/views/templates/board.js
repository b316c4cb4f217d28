// The board, as SVG. Text only ever goes in as text nodes.

export function element(name, attributes = {}, ...children) {
  const made = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(made.style, value);
    else if (value !== false && value != null) made.setAttribute(key, value);
  }
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}

export const LETTERS = "PIXO";
export const byId = (id) => document.getElementById(id);
export const clipped = (text, most) => (text.length > most ? text.slice(0, most - 1) + "…" : text);
export const swatch = (colour) => element("span", { class: "swatch", style: { background: colour } });
const STEP_MILLISECONDS = 220;

export class Board {
  constructor(svg, layout, names) {
    this.layout = layout;
    this.names = names;
    this.fields = layout.fields.map(([x, y]) => [1000 * x, 1000 * y]);
    this.changing = element("svg:g");
    this.bubbles = element("svg:g");
    this.scene = null;
    this.pawns = names.map((_, seat) =>
      element("svg:g", { class: "pawn" }, element("svg:circle", { r: 22 }), element("svg:text", {}, String(seat))));
    const sector = this.fields.length / 6;
    svg.setAttribute("viewBox", "-12 -12 1024 1024");
    svg.replaceChildren(
      element("svg:polygon", { class: "road", points: this.fields.join(" ") }),
      this.changing,
      ...this.fields.map(([cx, cy], field) =>
        element("svg:circle", {
          class: field % sector ? "field" : "field start",
          cx, cy,
          r: 1000 * layout.field_radius,
          style: field % sector ? {} : { stroke: layout.palette[field / sector] },
        })),
      ...this.pawns,
      this.bubbles,
    );
  }

  // `boxes[box]` may hold: pictures (one for each door, or null), label, seeThrough, chosen, offered, pick,
  // wrong (the words that it is not) and said ({text, isRight}).
  draw(scene, boxes) {
    this.changing.replaceChildren(
      ...scene.boxes.flatMap((box, number) => [this.shortcut(box, number), this.box(box, number, boxes[number] || {})]),
      element("svg:rect", { class: "die", x: 460, y: 445, width: 80, height: 80, rx: 16 }),
      element("svg:text", { class: "face", x: 500, y: 487 }, scene.face === "-" ? "−" : scene.face || ""),
      element("svg:text", { class: "label", x: 500, y: 552 }, scene.turn ? `turn ${scene.turn}` : "setting up"),
    );
    this.bubbles.replaceChildren(...boxes.flatMap((box, number) => (box?.said ? [this.bubble(box.said, number)] : [])));
    const places = scene.seats.map((pawn) => this.fieldOf(pawn, pawn.progress));
    places.forEach((field, seat) => {
      const here = places.flatMap((other, index) => (other === field ? [index] : []));
      const [x, y] = this.fields[field];
      this.pawns[seat].style.transform = `translate(${x + 24 * (here.indexOf(seat) - (here.length - 1) / 2)}px, ${y}px)`;
      this.pawns[seat].firstChild.style.fill = this.layout.palette[scene.seats[seat].colour];
      this.pawns[seat].classList.toggle("active", seat === (scene.winner ?? scene.seat));
      if (this.scene) this.walk(seat, scene.seats[seat], this.scene.seats[seat].progress);
    });
    this.scene = scene;
  }

  fieldOf(pawn, progress) {
    return ((pawn.colour * this.fields.length) / 6 + progress) % this.fields.length;
  }

  // A pawn hops from field to field, so that its points can be counted.
  walk(seat, pawn, from) {
    if (from === pawn.progress || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const path = [];
    for (let progress = from; progress !== pawn.progress; progress = this.stepToward(pawn, progress)) {
      const [x, y] = this.fields[this.fieldOf(pawn, progress)];
      path.push({ transform: `translate(${x}px, ${y}px) scale(1.4)`, easing: "ease-in-out" });
    }
    path.push({ transform: this.pawns[seat].style.transform });
    this.pawns[seat].animate(path, Math.min(path.length, 8) * STEP_MILLISECONDS);
  }

  stepToward(pawn, progress) {
    const number = this.layout.shortcuts.findIndex(([entrance]) => entrance === this.fieldOf(pawn, progress));
    if (number >= 0 && !this.scene.boxes[number].blocked) {
      const [entrance, exit] = this.layout.shortcuts[number];
      if (progress + exit - entrance <= pawn.progress) return progress + exit - entrance;
    }
    return progress + Math.sign(pawn.progress - progress);
  }

  bubble({ text, isRight }, number) {
    const [x, y] = this.layout.boxes[number].map((value) => 1000 * value);
    const width = 16 * text.length + 30;
    return element("svg:g", { class: isRight ? "bubble right" : "bubble", "data-box": number, transform: `translate(${x} ${y - 500 * this.layout.box_side - 23})` },
      element("svg:rect", { x: -width / 2, y: -18, width, height: 36, rx: 18 }),
      element("svg:text", {}, text));
  }

  shortcut(box, number) {
    const [[x1, y1], [x2, y2]] = this.layout.shortcuts[number].map((field) => this.fields[field]);
    return element("svg:g", { class: box.blocked ? "shortcut blocked" : "shortcut" },
      element("svg:line", { x1, y1, x2, y2 }),
      box.blocked && element("svg:text", { x: (x1 + x2) / 2, y: (y1 + y2) / 2 }, "✕"));
  }

  box(box, number, { pictures, label, seeThrough, chosen, offered, pick, wrong }) {
    const half = 500 * this.layout.box_side;
    const [x, y] = this.layout.boxes[number].map((value) => 1000 * value);
    const colour = this.layout.palette[number];
    const doors = [0, 1, 2, 3].flatMap((door) => {
      const place = { x: half * ((door % 2) - 1), y: half * ((door >> 1) - 1), width: half, height: half };
      const middle = { x: place.x + half / 2, y: place.y + half / 2 };
      const isClosed = !((box.open_doors >> door) & 1);
      const [sideways, upward] = [door % 2 ? 1 : -1, door >> 1 ? 1 : -1];
      return [
        pictures?.[door] && element("svg:image", { ...place, href: pictures[door] }),
        isClosed && element("svg:rect", { ...place, class: seeThrough ? "door thin" : "door", fill: colour, rx: 4 }),
        isClosed && !seeThrough && element("svg:text", { ...middle, class: "letter" }, LETTERS[door]),
        door === box.road_door && element("svg:circle", { class: "knob", cx: sideways * (half - 13), cy: upward * (half - 13), r: 7 }),
      ];
    });
    const owner = box.drawer < 0 ? "joker" : (box.joker ? "★ " : "") + this.names[box.drawer];
    return element("svg:g", {
      class: ["box", box.on_board ? "" : "off", pick ? "pickable" : "", offered ? "offered" : "", chosen ? "chosen" : ""].join(" "),
      transform: `translate(${x} ${y})`,
      "data-box": number,
      onclick: (event) => pick?.(event),
    },
      element("svg:rect", { class: "frame", x: -half - 4, y: -half - 4, width: 2 * half + 8, height: 2 * half + 8, rx: 8, stroke: colour }),
      box.on_board ? doors : element("svg:text", { class: "label" }, box.road_door >= 0 ? "✎ drawing…" : "empty"),
      wrong?.length > 0 && element("svg:g", { class: "misses", transform: `translate(${(x > 500 ? 1 : -1) * (half + 24)} ${(y > 500 ? 0.5 : -0.5) * half})` },
        element("svg:title", {}, `It is not: ${wrong.join(", ")}`),
        element("svg:circle", { r: 23 }),
        element("svg:text", {}, `✗${wrong.length}`)),
      element("svg:text", { class: "label", y: half + 19 }, clipped(label || owner, 22)));
  }
}

export function seatList(scene, names, layout) {
  return scene.seats.map((pawn, seat) =>
    element("li", { class: seat === (scene.winner ?? scene.seat) ? "active" : null },
      element("span", { class: "token", style: { background: layout.palette[pawn.colour] } }, String(seat)),
      element("span", { class: "name" }, names[seat] + (pawn.away ? " ✎" : "")),
      element("progress", { max: scene.lap, value: pawn.progress, "aria-label": "progress", style: { color: layout.palette[pawn.colour] } }),
      element("span", { class: "note" }, `${pawn.progress}/${scene.lap}`)));
}
