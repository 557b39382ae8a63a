// Writes each step to the ring: its place, its callers and its variables.
import type * as wire from '#schema';
import { ABSENT, Table, type WeakTable } from './builtins';
import { type Caller, type Scope, StepKind, type SteppedModule } from './calls';
import { memberOf } from './imports';
import { Cell, Constant, FULL, Ring } from './ring';
import { Values } from './values';

/** How many entries of objects a step may read: for each variable, and for all of that kind. */
interface Allowance {
  named: number;
  allNamed: number;
  other: number;
  allOthers: number;
}

const FULL_ALLOWANCE: Allowance = { named: 1000, allNamed: 2000, other: 100, allOthers: 300 };
const FIRST_PASS_ALLOWANCE: Allowance = { named: 300, allNamed: 600, other: 12, allOthers: 24 };
const LEAN_ALLOWANCE: Allowance = { named: 12, allNamed: 16, other: 6, allOthers: 6 };
/** Steps have the full allowance until a test has read so many entries. */
const ENTRIES_PER_TEST = 500_000;
const STACK_LIMIT = 1000;

// In the order of their enums in the schema.
const SCOPE_KINDS: Record<wire.ScopeKind, number> = { block: 0, function: 1, module: 2 };
const HOMES: Record<wire.VariableHome, number> = { scope: 0, imports: 1, module: 2 };

const { setPrototypeOf } = Reflect;
const StackOverflow = RangeError;

function bareArray<Item>(): Item[] {
  const array: Item[] = [];
  setPrototypeOf(array, null);
  return array;
}

function readVariable(scope: Scope, index: number, { after, member }: wire.PlannedVariable) {
  if (scope.read === undefined || (after !== undefined && after > scope.reached)) return ABSENT;
  try {
    return member === undefined ? scope.read(index) : memberOf(scope.read(index), member);
  } catch {
    return ABSENT; // `this` before `super()`, or an import in a cycle.
  }
}

export class StepWriter {
  readonly #ring: Ring;
  readonly #values: Values;
  /** Without them, a step has only its outcome. */
  readonly #withVariables: boolean;
  readonly #passed = new Table<wire.PlannedSite, boolean>();
  /** The sites and layouts in the ring's current chunk. */
  #described = new Table<object, number>();
  #test = -1;
  #calls = 0;
  #fullUntil = ENTRIES_PER_TEST;
  /** The step's allowance ends when the values have spent this much. */
  #end = 0;

  constructor(file: string, globals: WeakTable<object, boolean>, withVariables: boolean) {
    this.#ring = new Ring(file);
    this.#values = new Values(this.#ring, globals);
    this.#withVariables = withVariables;
  }

  get count(): number {
    return this.#ring.steps;
  }

  turnTo(test: number): void {
    this.#test = test;
    this.#fullUntil = this.#values.spent + ENTRIES_PER_TEST;
  }

  #allowanceAt(site: wire.PlannedSite): Allowance {
    const isFirstPass = this.#passed.get(site) === undefined;
    if (isFirstPass) this.#passed.set(site, true);
    if (this.#values.spent < this.#fullUntil) return FULL_ALLOWANCE;
    return isFirstPass ? FIRST_PASS_ALLOWANCE : LEAN_ALLOWANCE;
  }

  #nextChunk(): void {
    const described = new Table<object, number>();
    this.#ring.nextChunk();
    this.#described = described;
  }

  /** A step that is too large for a chunk, or too close to the end of the stack, is left out. */
  add(kind: StepKind, scope: Scope, site: wire.PlannedSite, outcome: unknown): void {
    let allowance = this.#allowanceAt(site);
    for (let attempt = 0; attempt < 3; attempt++) {
      try {
        if (attempt > 0 || !this.#ring.hasRoomForStep) this.#nextChunk();
        return this.#write(kind, scope, site, outcome, allowance);
      } catch (error) {
        if (error instanceof StackOverflow) return;
        if (error !== FULL) throw error;
        if (attempt > 0) allowance = LEAN_ALLOWANCE;
      }
    }
  }

  #write(kind: StepKind, scope: Scope, site: wire.PlannedSite, outcome: unknown, may: Allowance) {
    const ring = this.#ring;
    const values = this.#values;
    const { call } = scope;
    const inspects = !this.#withVariables;
    ring.top = 0;
    values.nextMoment();
    this.#end = values.spent + may.allNamed;
    const hasOutcome = inspects || kind === StepKind.Throw || outcome !== undefined;
    const result = hasOutcome ? this.#copy(outcome, may.named) : 0;
    // The copies that these make serve the scopes too. The step before is shown with them.
    if (!inspects) this.#copyNamed(scope, site, may.named);
    if (!inspects && call.site && call.site !== site) this.#copyNamed(scope, call.site, may.named);
    this.#end = values.spent + may.allOthers;
    const variables = inspects ? 0 : this.#scope(scope, may.other);

    if (call.id === 0) call.id = ++this.#calls;
    if (call.scope === undefined || inspects) call.test = this.#test;
    const place = this.#site(scope.module, site);
    const state = ((call.test + 1) << 2) | kind;
    call.step = ring.addStep(place, call.id, this.#stack(call.caller), variables, result, state);
    call.scope = scope;
    call.site = site;
  }

  #copy(value: unknown, room: number): number {
    const left = this.#end - this.#values.spent;
    return this.#values.copy(value, left < room ? (left > 0 ? left : 0) : room);
  }

  #copyNamed(scope: Scope, site: wire.PlannedSite, room: number): void {
    this.#copyEach(scope, site.writes, room);
    this.#copyEach(scope, site.reads, room);
  }

  #copyEach(innermost: Scope, variables: number[], room: number): void {
    const { scopes } = innermost.module.plan;
    for (let i = 0; i < variables.length; i += 2) {
      let scope: Scope | undefined = innermost;
      while (scope !== undefined && scope.index !== variables[i]) scope = scope.parent;
      if (scope === undefined) continue;
      const index = variables[i + 1];
      const value = readVariable(scope, index, scopes[scope.index].variables[index]);
      if (typeof value === 'object') this.#copy(value, room);
    }
  }

  #scope(scope: Scope, room: number): number {
    const ring = this.#ring;
    const layout = scope.module.plan.scopes[scope.index];
    const { variables } = layout;
    // Each value that cannot change, and its reference. A module may have hundreds.
    const seen = scope.parent === undefined ? (scope.seen ??= bareArray()) : undefined;
    const isCurrent = scope.generation === ring.generation;
    const start = ring.top;
    ring.push(this.#layout(layout));
    for (let i = 0; i < variables.length; i++) {
      const value = readVariable(scope, i, variables[i]);
      const isSeen = isCurrent && typeof value === 'function' && seen?.[2 * i] === value;
      let reference: number;
      if (isSeen) reference = seen[2 * i + 1] as number;
      else reference = value === ABSENT ? Constant.Unset : this.#copy(value, room);
      if (seen !== undefined && !isSeen) {
        seen[2 * i] = typeof value === 'function' ? value : undefined;
        seen[2 * i + 1] = reference;
      }
      ring.push(reference);
    }
    scope.generation = ring.generation;
    ring.push(scope.parent === undefined ? 0 : this.#scope(scope.parent, room));
    return ring.close(Cell.Scope, start);
  }

  #layout(layout: wire.PlannedScope): number {
    const known = this.#described.get(layout);
    if (known !== undefined) return known;
    const ring = this.#ring;
    const start = ring.top;
    ring.push(SCOPE_KINDS[layout.kind]);
    for (let i = 0; i < layout.variables.length; i++) {
      ring.push(ring.string(layout.variables[i].name));
      ring.push(HOMES[layout.variables[i].home]);
    }
    return this.#describe(layout, Cell.Layout, start);
  }

  #site({ plan }: SteppedModule, site: wire.PlannedSite): number {
    const known = this.#described.get(site);
    if (known !== undefined) return known;
    const ring = this.#ring;
    const start = ring.top;
    ring.push(ring.string(plan.path));
    ring.push(ring.string(site.function));
    ring.push(site.line);
    ring.push(site.column);
    this.#pushNames(plan, site.writes, 1);
    this.#pushNames(plan, site.reads, 0);
    return this.#describe(site, Cell.Site, start);
  }

  #pushNames({ scopes }: wire.StepPlan, variables: number[], isAssigned: number): void {
    for (let i = 0; i < variables.length; i += 2) {
      this.#ring.push(this.#ring.string(scopes[variables[i]].variables[variables[i + 1]].name));
      this.#ring.push(isAssigned);
    }
  }

  #describe(what: object, kind: Cell, start: number): number {
    const reference = this.#ring.close(kind, start);
    this.#described.set(what, reference);
    return reference;
  }

  /** Without recursion, since the stack may be nearly full. */
  #stack(innermost: Caller | undefined): number {
    const ring = this.#ring;
    if (innermost === undefined) return 0;
    if (innermost.generation === ring.generation) return innermost.reference;
    const missing = bareArray<Caller>();
    let known: Caller | undefined = innermost;
    for (; known && known.generation !== ring.generation; known = known.next) {
      if (missing.length === STACK_LIMIT) break;
      missing[missing.length] = known;
    }
    let next = known?.generation === ring.generation ? known.reference : 0;
    for (let i = missing.length - 1; i >= 0; i--) {
      const caller = missing[i];
      const start = ring.top;
      ring.push(this.#site(caller.module, caller.site));
      ring.push(caller.step);
      ring.push(caller.depth);
      ring.push(next);
      next = caller.reference = ring.close(Cell.Caller, start);
      caller.generation = ring.generation;
    }
    return next;
  }
}
