// Keeps the keyboard's place while parts of a page are drawn again.

const STOPS = "a, button:enabled, input, select, textarea, summary";

const stopsIn = (root) =>
  [...root.querySelectorAll(STOPS)].filter((each) => each.checkVisibility());
const idOf = (element) => element.dataset.focus ?? element.dataset.field;

/**
 * Call `draw`, which replaces what `root` holds. The focus goes to the control with the same
 * `data-focus` or field, or if that is gone, to the one before where it was.
 */
export function keepingFocus(root, draw) {
  const active = document.activeElement;
  if (!root.contains(active)) return draw();
  const [id, before] = [idOf(active), stopsIn(root)];
  const place = before.indexOf(active);
  draw();
  const stops = stopsIn(root);
  const again = id && stops.find((each) => idOf(each) === id);
  if (again) {
    again.focus({ preventScroll: true });
    if (active.selectionStart == null) return;
    again.value = active.value;
    again.setSelectionRange(active.selectionStart, active.selectionEnd);
    return;
  }
  const earlier = before.slice(0, Math.max(place, 0)).map(idOf).filter(Boolean);
  // A text field is passed over, since it would bring up a phone's keyboard.
  const near = stops.findLast(
    (each) => earlier.includes(idOf(each)) && each.selectionStart == null,
  );
  (near ?? stops[0])?.focus({ preventScroll: true });
}

/** Bring an element into view, and the keyboard with it. */
export function jumpTo(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView();
}
