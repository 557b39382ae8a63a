// Takes the steps of a job that is recorded, or the values of the expression that it inspects.
import type * as wire from '#schema';
import { moduleId, setStepBinder } from '../probes';
import { Table, WeakTable } from './builtins';
import { Call, type Evaluator, Scope, StepKind, type StepTaker, SteppedModule } from './calls';
import { beginDelay, endDelay, postponeTimers } from './delay';
import { StepWriter } from './steps';

const NO_TEST = -1;

export class Recorder implements StepTaker {
  current: Call | undefined;
  isTaking = false;

  readonly #modules = new Table<string, SteppedModule>();
  readonly #globals = new WeakTable<object, boolean>();
  #writer?: StepWriter;
  #expression?: string;
  #isEvaluating = false;

  constructor() {
    setStepBinder((id) => {
      return new Scope(this.#modules.get(id)!, 0, undefined, new Call(undefined), undefined);
    });
  }

  /** A stem's order has no file. Each of its forks gets one. */
  begin({ file, fromLoad = false, expression }: wire.RecordingOrder = {}): void {
    if (file === undefined) return;
    this.#writer = new StepWriter(file, this.#globals, expression === undefined);
    this.#expression = expression;
    this.isTaking = fromLoad;
    postponeTimers();
  }

  addModule({ module, plan }: wire.Reply): void {
    if (module && plan) this.#modules.set(moduleId(module), new SteppedModule(this, plan));
  }

  addGlobal(global: object): void {
    this.#globals.set(global, true);
  }

  /** The file has loaded, or a test has begun or ended. */
  turnTo(test = NO_TEST): void {
    this.isTaking = this.#expression === undefined;
    this.#writer?.turnTo(test);
    // A module that threw has never left.
    this.current = undefined;
  }

  /** The step to which output belongs now, from 1; or 0 before the first. */
  get step(): number {
    return this.current?.scope ? this.current.step + 1 : (this.#writer?.count ?? 0);
  }

  take(kind: StepKind, scope: Scope, site: wire.PlannedSite, outcome?: unknown): void {
    const since = beginDelay();
    this.isTaking = false;
    try {
      this.#writer?.add(kind, scope, site, outcome);
      endDelay(since);
    } finally {
      this.isTaking = true;
    }
  }

  inspect(scope: Scope, site: wire.PlannedSite, evaluate: Evaluator): void {
    if (this.#isEvaluating) return;
    const since = beginDelay();
    this.#isEvaluating = true;
    let kind = StepKind.Return;
    let outcome;
    try {
      outcome = evaluate(this.#expression!);
    } catch (error) {
      kind = StepKind.Throw;
      outcome = error;
    }
    this.#isEvaluating = false;
    this.#writer?.add(kind, scope, site, outcome);
    endDelay(since);
  }
}
