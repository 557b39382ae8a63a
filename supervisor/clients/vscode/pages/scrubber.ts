// The scrubber: buttons, a track that shows how deep the calls go, and the output by step.
import type { ReplayPosition, ReplayPrint, ReplayTimeline } from '#schema';
import type { FromScrubber, ToScrubber } from '../timeline/scrubber';
import { keepFocus } from './lib/focus';
import { button, connect, element } from './lib/page';

const PLAY_MS = 350;
const DEEPEST_SHOWN = 12;
const ICONS = {
  first: 'M3 3h1.5v10H3zM13 3v10L5.5 8z',
  previous: 'M10.5 2.5l1 1L7 8l4.5 4.5-1 1L5 8z',
  play: 'M4.5 2.5v11L13 8z',
  pause: 'M4 3h3v10H4zM9 3h3v10H9z',
  next: 'M5.5 2.5l-1 1L9 8l-4.5 4.5 1 1L11 8z',
  last: 'M11.5 3H13v10h-1.5zM3 3v10l7.5-5z',
};

let timeline: ReplayTimeline | undefined;
/** The step that the adapter has been asked for, until it is there. One seek is out at a time. */
let asked: number | undefined;
let player: number | undefined;

function shape(tag: string, attributes: Record<string, string>, ...children: Element[]): Element {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function label(made: HTMLElement, title: string, icon: keyof typeof ICONS): HTMLElement {
  made.title = made.ariaLabel = title;
  made.replaceChildren(shape('svg', { viewBox: '0 0 16 16' }, shape('path', { d: ICONS[icon] })));
  return made;
}

function mover(title: string, icon: keyof typeof ICONS, step: () => number): HTMLElement {
  return label(
    button('icon', () => jump(step())),
    title,
    icon,
  );
}

const slider = element('input', '');
Object.assign(slider, { type: 'range', min: '1', ariaLabel: 'Step' });
slider.addEventListener('input', () => jump(slider.valueAsNumber));
const play = label(button('icon', togglePlay), 'Play', 'play');
const counter = element('span', 'counter');
const place = element('span', 'place');
const verdict = button('verdict', () => jump(timeline?.failureStep ?? Infinity));
const chart = element('div', 'chart');
const prints = element('div', 'prints');
const waiting = element('p', 'note', 'Recording the test…');
document.body.append(waiting);

const header = element(
  'header',
  '',
  mover('First step', 'first', () => 1),
  mover('Previous step', 'previous', () => slider.valueAsNumber - 1),
  play,
  mover('Next step', 'next', () => slider.valueAsNumber + 1),
  mover('Last step', 'last', () => Infinity),
  counter,
  place,
  verdict,
  button('action', () => send({ type: 'exit' }), 'Exit'),
);

const send = connect<ToScrubber, FromScrubber>((message) => {
  if (message.timeline) drawTimeline(message.timeline);
  const { step } = message.position;
  const overtaken = asked !== undefined && asked !== slider.valueAsNumber;
  if (asked === undefined) setPlaying(false);
  asked = undefined;
  if (overtaken) seek(slider.valueAsNumber);
  else slider.valueAsNumber = step;
  drawPosition(message.position);
});

function seek(step: number): void {
  slider.valueAsNumber = Math.min(step, timeline?.steps ?? 1);
  if (asked !== undefined) return;
  asked = slider.valueAsNumber;
  keepFocus();
  send({ type: 'seek', step: asked });
}

function jump(step: number): void {
  setPlaying(false);
  seek(step);
}

function setPlaying(playing: boolean): void {
  if (playing === (player !== undefined)) return;
  clearInterval(player);
  player = playing ? window.setInterval(playOn, PLAY_MS) : undefined;
  label(play, playing ? 'Pause' : 'Play', playing ? 'pause' : 'play');
}

function isAtAnEnd(): boolean {
  return [timeline?.steps, timeline?.failureStep].includes(slider.valueAsNumber);
}

function playOn(): void {
  if (asked === undefined) seek(slider.valueAsNumber + 1);
  if (isAtAnEnd()) setPlaying(false);
}

function togglePlay(): void {
  if (player === undefined && isAtAnEnd()) seek(1);
  setPlaying(player === undefined);
}

/** One unit is one step wide, and the whole is 1 high. */
function chartOf({ steps, depths, prints, failureStep }: ReplayTimeline): Element {
  const deepest = Math.min(Math.max(...depths, 3), DEEPEST_SHOWN);
  const top = (depth: number) => 1 - (0.8 * Math.min(depth, deepest)) / deepest;
  const bars = depths.map((depth, i) => `V${top(depth)}H${((i + 1) * steps) / depths.length}`);
  const marks = (at: number[], to: number) => at.map((step) => `M${step - 0.5} 0V${to}`).join('');
  const printing = prints.map(({ step }) => step);
  return shape(
    'svg',
    { viewBox: `0 0 ${steps} 1`, preserveAspectRatio: 'none' },
    shape('path', { class: 'calls', d: `M0 1${bars.join('')}V1z` }),
    shape('path', { class: 'mark printed', d: marks(printing, 0.16) }),
    shape('path', { class: 'mark failed', d: marks(failureStep ? [failureStep] : [], 1) }),
  );
}

function rowOf({ step, level, text }: Omit<ReplayPrint, 'level'> & { level: string }): HTMLElement {
  const row = button(
    `print ${level}`,
    () => jump(step),
    element('span', 'step', step.toLocaleString('en')),
    element('span', 'level', level),
    element('pre', '', text),
  );
  row.dataset.step = String(step);
  return row;
}

function drawTimeline(given: ReplayTimeline): void {
  timeline = given;
  asked = undefined;
  const { steps, status, title, failure, failureStep, printsLeftOut } = given;
  slider.max = String(steps);
  // Its ends are the middles of the first and the last step.
  slider.style.width = `calc(${100 - 100 / steps}% + var(--thumb))`;
  chart.replaceChildren(chartOf(given), element('div', 'ahead'), slider);
  verdict.className = `verdict ${status}`;
  verdict.textContent = `${status === 'passed' ? '✓' : '✗'} ${title}`;
  verdict.title = failureStep ? 'Go to the failure' : 'Go to the end';
  const failed =
    failure && failureStep ? [{ step: failureStep, level: 'failed', text: failure }] : [];
  const rows = [...given.prints, ...failed].sort((a, b) => a.step - b.step).map(rowOf);
  const notes = [
    ...given.notes,
    ...(printsLeftOut ? [`The output of ${printsLeftOut} steps in the middle is left out.`] : []),
    ...(rows.length === 0 ? ['The test printed nothing.'] : []),
  ];
  prints.replaceChildren(...notes.map((note) => element('p', 'note', note)), ...rows);
  if (waiting.isConnected) waiting.replaceWith(header, chart, prints);
}

function drawPosition({ step, path, line, function: name }: ReplayPosition): void {
  if (!timeline) return;
  counter.textContent = `Step ${step.toLocaleString('en')} of ${timeline.steps.toLocaleString('en')}`;
  place.replaceChildren(element('b', '', name), ` ${path}:${line}`);
  chart.style.setProperty('--passed', `${(100 * (step - 0.5)) / timeline.steps}%`);
  const rows = [...prints.querySelectorAll<HTMLElement>('.print')];
  for (const row of rows) {
    row.classList.toggle('later', Number(row.dataset.step) > step);
    row.classList.toggle('now', Number(row.dataset.step) === step);
  }
  rows.findLast((row) => !row.classList.contains('later'))?.scrollIntoView({ block: 'nearest' });
}
