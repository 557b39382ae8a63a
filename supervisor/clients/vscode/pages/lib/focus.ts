// At each stop of a debugger, VS Code gives the editor the focus. The next key that was meant for
// the page would then be typed into the file, so the page takes the focus back.

const MOST_EXPECTED = 2;
const EXPECTED_FOR_MS = 10_000;

let expected = 0;
let timer: number | undefined;

/** Call it on asking for a stop. */
export function keepFocus(): void {
  if (!document.hasFocus()) return;
  expected = Math.min(expected + 1, MOST_EXPECTED);
  clearTimeout(timer);
  timer = window.setTimeout(() => (expected = 0), EXPECTED_FOR_MS);
}

document.addEventListener('focusout', ({ target, relatedTarget }) => {
  if (relatedTarget || expected === 0) return;
  expected--;
  setTimeout(() => (target as HTMLElement).focus());
});
document.documentElement.addEventListener('pointerleave', () => (expected = 0));
