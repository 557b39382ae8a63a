// What step probes call: the run-time half of common/syntax/steps.h. It follows which call is running
// and which scopes it sees.
import { decode } from '@msgpack/msgpack';
import type * as wire from '#schema';

// As in common/recording/recording.h.
export const enum StepKind {
  Statement,
  Resume,
  Return,
  Throw,
}

/** Returns a scope's variable by its index. */
type Reader = (variable: number) => unknown;

export interface StepTaker {
  /** The call that is running. */
  current: Call | undefined;
  take(kind: StepKind, scope: Scope, site: wire.PlannedSite, outcome?: unknown): void;
  inspect(scope: Scope, site: wire.PlannedSite, evaluate: Evaluator): void;
  readonly isTaking: boolean;
}

export type Evaluator = (expression: string) => unknown;

export class SteppedModule {
  #plan?: wire.StepPlan;

  constructor(
    readonly taker: StepTaker,
    private readonly packed: Uint8Array,
  ) {}

  /** Most modules take no step. */
  get plan(): wire.StepPlan {
    return (this.#plan ??= decode(this.packed) as wire.StepPlan);
  }
}

/** Where a caller stood. */
export interface Caller {
  module: SteppedModule;
  site: wire.PlannedSite;
  step: number;
  depth: number;
  next: Caller | undefined;
  /** Its record in the ring. */
  generation: number;
  reference: number;
}

export class Call {
  /** From its first step on. */
  id = 0;
  test = 0;
  /** Of its latest step. */
  scope: Scope | undefined = undefined;
  site: wire.PlannedSite | undefined = undefined;
  step = 0;

  readonly caller: Caller | undefined;
  /** The call that goes on when this one waits or ends. */
  below: Call | undefined;
  isWaiting = false;
  /** It is in a `yield*`, so it waits when the generator above it does. */
  isDelegating = false;
  end = StepKind.Return;
  outcome: unknown = undefined;

  constructor(below: Call | undefined) {
    this.below = below;
    // A call without steps is a transformer's own.
    if (below?.scope === undefined) {
      this.caller = below?.caller;
      return;
    }
    const { scope, site, step, caller: next } = below;
    const depth = (next?.depth ?? 0) + 1;
    const { module } = scope;
    this.caller = { module, site: site!, step, depth, next, generation: -1, reference: 0 };
  }
}

export class Scope {
  /** Its variables up to this offset in the code have values. */
  reached = 0;
  /** What was last copied of its variables, and in which of the ring's chunks. */
  seen: unknown[] | undefined = undefined;
  generation = -1;

  constructor(
    readonly module: SteppedModule,
    readonly index: number,
    readonly parent: Scope | undefined,
    public call: Call,
    public read: Reader | undefined,
  ) {}

  /** A module's first line. In an import cycle, its functions may have run before. */
  start(read: Reader): void {
    const { taker } = this.module;
    taker.current = this.call = new Call(taker.current);
    this.read = read;
  }

  /** A function that is written in this scope begins. */
  enter(index: number): Scope {
    const { taker } = this.module;
    taker.current = new Call(taker.current);
    return new Scope(this.module, index, this, taker.current, undefined);
  }

  reads(read: Reader): void {
    this.read = read;
  }

  open(index: number, read: Reader): Scope {
    return new Scope(this.module, index, this, this.call, read);
  }

  has(offset: number): void {
    this.reached = offset;
  }

  step(site: number): void {
    this.#take(StepKind.Statement, site);
  }

  inspect(site: number, evaluate: Evaluator): void {
    this.module.taker.inspect(this, this.module.plan.sites[site], evaluate);
  }

  /** Before `await` or `yield`. */
  away(value?: unknown): unknown {
    let call: Call | undefined = this.call;
    while (call !== undefined && !call.isWaiting && (call === this.call || call.isDelegating)) {
      call.isWaiting = true;
      this.module.taker.current = call = call.below;
    }
    return value;
  }

  delegates(): void {
    this.call.isDelegating = true;
  }

  /** After them, unless they throw. Then the call's next step does the same. */
  back(site: number, value: unknown): unknown {
    this.#take(StepKind.Resume, site);
    return value;
  }

  returns(value: unknown): unknown {
    this.call.end = StepKind.Return;
    return (this.call.outcome = value);
  }

  threw(error: unknown): unknown {
    this.call.end = StepKind.Throw;
    return (this.call.outcome = error);
  }

  leave(): void {
    const { call } = this;
    const { taker } = this.module;
    this.#resume();
    if (taker.isTaking && call.scope) taker.take(call.end, call.scope, call.site!, call.outcome);
    taker.current = call.below;
    call.scope = call.below = call.outcome = undefined;
  }

  #resume(): void {
    const { call } = this;
    const { taker } = this.module;
    if (call.isWaiting) call.below = taker.current;
    call.isWaiting = call.isDelegating = false;
    taker.current = call;
  }

  /** A site of -1 is one that the transformer made up. */
  #take(kind: StepKind, site: number): void {
    const { module } = this;
    this.#resume();
    if (module.taker.isTaking && site >= 0) module.taker.take(kind, this, module.plan.sites[site]);
  }
}
