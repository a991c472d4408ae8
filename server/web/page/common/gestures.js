/** Turns mouse, touch and keys into moves of an orbiting camera. */

/**
 * @typedef {object} Move
 * @property {number[]} [turn] Azimuth and elevation to add, in radians.
 * @property {number[]} [slide] Rightwards and downwards, in heights of the element.
 * @property {number} [zoom] Above 1 comes closer.
 */

const RADIANS_PER_PIXEL = 0.008;
const ZOOM_PER_PIXEL = 0.0015;
const PIXELS_PER_WHEEL_LINE = 30;
const PIXELS_PER_KEY = 20;
const ZOOM_PER_KEY = 1.2;
const TAP_PIXELS = 5;
const STEEPEST = (89.9 * Math.PI) / 180;

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const GESTURE_HELP = "Arrow keys orbit, with Shift they pan; + and - zoom, and 0 resets.";

/**
 * Stops short of the poles, where the picture would flip.
 * @param {number} elevation
 */
export function clampElevation(elevation) {
  return Math.max(-STEEPEST, Math.min(STEEPEST, elevation));
}

/**
 * @param {HTMLElement} target
 * @param {{move: (move: Move) => void, reset: () => void, tap?: (event: PointerEvent) => void}} on
 */
export function watchGestures(target, on) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travelled = 0;

  /** @type {(x: number, y: number, isSlide: boolean) => Move} */
  const drag = (x, y, isSlide) =>
    isSlide
      ? { slide: [x / target.clientHeight, y / target.clientHeight] }
      : { turn: [-x * RADIANS_PER_PIXEL, y * RADIANS_PER_PIXEL] };

  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

  target.tabIndex = 0;
  target.classList.add("orbitable");
  target.oncontextmenu = (event) => event.preventDefault();
  target.ondblclick = on.reset;
  target.onpointerdown = (event) => {
    if (pointers.size === 0) travelled = 0;
    pointers.set(event.pointerId, event);
    target.setPointerCapture(event.pointerId);
  };
  target.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
    travelled += Math.hypot(x, y);
    if (travelled < TAP_PIXELS) return;
    const other = [...pointers.values()].find((each) => each !== event);
    if (other) on.move({ ...drag(x / 2, y / 2, true), zoom: gap(event, other) / gap(last, other) });
    else on.move(drag(x, y, event.shiftKey || event.buttons > 1));
  };
  target.onpointercancel = (event) => pointers.delete(event.pointerId);
  target.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travelled < TAP_PIXELS) on.tap?.(event);
  };
  target.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_WHEEL_LINE : 1);
      on.move({ zoom: Math.exp(-pixels * ZOOM_PER_PIXEL) });
    },
    { passive: false },
  );
  target.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) on.move(drag(arrow[0] * PIXELS_PER_KEY, arrow[1] * PIXELS_PER_KEY, event.shiftKey));
    else if (event.key === "+" || event.key === "=") on.move({ zoom: ZOOM_PER_KEY });
    else if (event.key === "-") on.move({ zoom: 1 / ZOOM_PER_KEY });
    else if (event.key === "0") on.reset();
    else return;
    event.preventDefault();
  };
}
