// A sheet to draw on with a mouse or a finger. Strokes are [xs, ys], from 0 to 255, where they were drawn.
import { LETTERS } from "./board.js";

export class Pad {
  constructor(canvas, onChange) {
    this.canvas = canvas;
    this.strokes = [];
    this.onChange = onChange;
    this.isPenDown = false;
    canvas.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary || event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.isPenDown = true;
      this.strokes.push([[], []]);
      this.add(event);
    });
    canvas.addEventListener("pointermove", (event) => this.isPenDown && event.isPrimary && this.add(event));
    canvas.addEventListener("lostpointercapture", (event) => {
      if (!event.isPrimary) return;
      this.isPenDown = false;
      onChange();
    });
  }

  add(event) {
    const sheet = this.canvas.getBoundingClientRect();
    const onGrid = (share) => Math.round(255 * Math.min(Math.max(share, 0), 1));
    const [x, y] = [onGrid((event.clientX - sheet.left) / sheet.width), onGrid((event.clientY - sheet.top) / sheet.height)];
    const [xs, ys] = this.strokes.at(-1) || [];
    if (!xs || Math.hypot(x - xs.at(-1), y - ys.at(-1)) < 2) return;
    xs.push(x);
    ys.push(y);
    this.paint();
  }

  load(strokes) {
    this.strokes = strokes;
    this.isPenDown = false;
    this.paint();
  }

  keep(count) {
    this.load(this.strokes.slice(0, count));
    this.onChange();
  }

  paint() {
    const pen = this.canvas.getContext("2d");
    const scale = this.canvas.width / 255;
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.clearRect(0, 0, 255, 255);
    Object.assign(pen, { fillStyle: "#e9e3d5", font: "bold 20px sans-serif", lineWidth: 4, lineCap: "round", lineJoin: "round" });
    pen.fillRect(127, 0, 1, 255);
    pen.fillRect(0, 127, 255, 1);
    [...LETTERS].forEach((letter, door) => pen.fillText(letter, door % 2 ? 234 : 6, door >> 1 ? 248 : 22));
    for (const [xs, ys] of this.strokes) {
      pen.beginPath();
      pen.moveTo(xs[0], ys[0]);
      xs.forEach((x, point) => pen.lineTo(x + 0.01, ys[point]));
      pen.stroke();
    }
  }
}
