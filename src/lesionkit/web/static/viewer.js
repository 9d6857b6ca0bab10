// The photo on its stage: zoom and pan, and mouse, finger and keyboard turned into one tool's strokes.
// Everything is drawn in the upright photo's own pixels.

import { byId } from "./dom.js";
import { distance } from "./polygon.js";

const MAX_ZOOM = 24;
const KEY_STEP_PX = 12;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export class Viewer {
  /** `{ press, move, release, cancel, forget, drags }`, or null to pan. */
  tool = null;

  #svg = byId("viewer");
  #box = [0, 0, 1, 1];
  #centre = [0.5, 0.5];
  #zoom = 1;
  #cursor = [0.5, 0.5];
  #pointers = new Map();
  #pressed = false;

  constructor() {
    this.#svg.addEventListener("pointerdown", (event) => this.#pointerDown(event));
    this.#svg.addEventListener("pointermove", (event) => this.#pointerMove(event));
    this.#svg.addEventListener("pointerup", (event) => this.#pointerUp(event));
    this.#svg.addEventListener("pointercancel", (event) => {
      this.#pointers.delete(event.pointerId);
      this.cancel();
    });
    // A tap would go on to click whatever its stroke has put under the finger, such as a dialog's button.
    this.#svg.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
    this.#svg.addEventListener("blur", () => this.#svg.classList.remove("pointing"));
    this.#svg.addEventListener("keydown", (event) => this.#key(event));
    this.#svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 400), this.#toPhoto([event.clientX, event.clientY]));
    }, { passive: false });
    new ResizeObserver(() => this.#draw()).observe(this.#svg.parentElement);
  }

  /** Photo pixels in one screen pixel. */
  get pixel() {
    const [x0, y0, x1, y1] = this.#box;
    const { width, height } = this.#svg.getBoundingClientRect();
    return Math.max((x1 - x0) / (width || 1), (y1 - y0) / (height || 1)) / this.#zoom;
  }

  show({ url, box }) {
    const [x0, y0, x1, y1] = (this.#box = box);
    const image = byId("viewer-photo");
    for (const [name, value] of Object.entries({ href: url, x: x0, y: y0, width: x1 - x0, height: y1 - y0 })) {
      image.setAttribute(name, value);
    }
    this.fit();
  }

  fit() {
    this.#zoom = 1;
    this.#centre = this.#cursor = middle(this.#box.slice(0, 2), this.#box.slice(2));
    this.#draw();
  }

  zoomBy(factor, about = this.#centre) {
    const zoom = clamp(this.#zoom * factor, 1, MAX_ZOOM);
    this.#centre = this.#centre.map((v, axis) => about[axis] + ((v - about[axis]) * this.#zoom) / zoom);
    this.#zoom = zoom;
    this.#draw();
  }

  cancel() {
    if (this.#pressed) this.tool.cancel?.();
    this.#pressed = false;
  }

  #inside([x, y]) {
    const [x0, y0, x1, y1] = this.#box;
    return [clamp(x, x0, x1), clamp(y, y0, y1)];
  }

  #toPhoto([clientX, clientY]) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.#svg.getScreenCTM().inverse());
    return this.#inside([x, y]);
  }

  #panBy([dx, dy]) {
    this.#centre = [this.#centre[0] + dx * this.pixel, this.#centre[1] + dy * this.pixel];
    this.#draw();
  }

  #draw() {
    const pixel = this.pixel;
    const { width, height } = this.#svg.getBoundingClientRect();
    const half = [(width * pixel) / 2, (height * pixel) / 2];
    // The photo stays in the middle while it is smaller than the stage, and covers it once it is larger.
    this.#centre = this.#centre.map((v, axis) => {
      const [low, high] = [this.#box[axis] + half[axis], this.#box[axis + 2] - half[axis]];
      return low < high ? clamp(v, low, high) : (low + high) / 2;
    });
    const [x, y] = this.#centre;
    this.#svg.setAttribute("viewBox", `${x - half[0]} ${y - half[1]} ${2 * half[0]} ${2 * half[1]}`);
    byId("viewer-cursor").setAttribute("transform", `translate(${this.#cursor}) scale(${pixel})`);
    this.#svg.classList.toggle("whole", this.#zoom === 1);
    byId("zoom-level").textContent = `${this.#zoom.toFixed(1)}×`;
  }

  #press(point) {
    this.#pressed = true;
    this.tool.press?.(point);
  }

  #release(point) {
    this.#pressed = false;
    this.tool.release(point);
  }

  #pointerDown(event) {
    if (event.button > 1) return;
    this.#svg.classList.add("pointing");
    this.#svg.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, [event.clientX, event.clientY]);
    // A second finger, or the middle button, moves the photo whatever the tool.
    this.cancel();
    if (this.tool && this.#pointers.size === 1 && event.button === 0) {
      this.#press(this.#toPhoto([event.clientX, event.clientY]));
    }
  }

  #pointerMove(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    const now = [event.clientX, event.clientY];
    this.#pointers.set(event.pointerId, now);
    if (this.#pressed) return this.tool.move?.(this.#toPhoto(now));
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) this.zoomBy(distance(now, other) / (distance(before, other) || 1), this.#toPhoto(middle(now, other)));
    this.#panBy(before.map((v, axis) => (v - now[axis]) / this.#pointers.size));
  }

  #pointerUp(event) {
    if (this.#pointers.delete(event.pointerId) && this.#pressed) {
      this.#release(this.#toPhoto([event.clientX, event.clientY]));
    }
  }

  #key(event) {
    const arrow = ARROWS[event.key];
    if (arrow && !this.tool) {
      this.#panBy(arrow.map((v) => v * 4 * KEY_STEP_PX));
    } else if (arrow) {
      this.#moveCursor(arrow.map((v) => v * (event.shiftKey ? 1 : KEY_STEP_PX)));
    } else if (this.tool && (event.key === "Enter" || event.key === " ")) {
      if (this.#pressed || !this.tool.drags) this.#release(this.#cursor);
      else this.#press(this.#cursor);
    } else if (event.key === "Escape") {
      this.cancel();
      this.tool?.forget?.();
    } else {
      return;
    }
    event.preventDefault();
    this.#svg.classList.remove("pointing");
  }

  #moveCursor(step) {
    const pixel = this.pixel;
    this.#cursor = this.#inside(this.#cursor.map((v, axis) => v + step[axis] * pixel));
    const { width, height } = this.#svg.viewBox.baseVal;
    const reach = [0.45 * width, 0.45 * height];
    this.#centre = this.#centre.map((v, axis) => clamp(v, this.#cursor[axis] - reach[axis], this.#cursor[axis] + reach[axis]));
    this.#draw();
    if (this.#pressed) this.tool.move?.(this.#cursor);
  }
}
