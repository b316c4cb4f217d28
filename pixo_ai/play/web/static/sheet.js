// A drawing as four quadrants, with a door over each that is not to be seen.
import { LETTERS, element } from "./board.js";

// `closed` is a mask of the doors that are shut over a picture which this person may see all the same.
export function sheet(pictures, colour, closed = 0) {
  const quadrant = (letter, door) =>
    pictures?.[door]
      ? element("img", { src: pictures[door], alt: "", class: (closed >> door) & 1 ? "covered" : null })
      : element("span", {}, letter);
  return element("div", { class: "sheet", style: { color: colour } }, [...LETTERS].map(quadrant));
}
