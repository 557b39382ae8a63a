// A TypeScript language service whose program follows the disk. The program holds the tsconfig's
// files but for tests, as ts-jest's does, and one more file: the latest that was none of them.
// A test file may bring global types of its own, which the modules that it loads then *borrow*.
//
// A module's *proof* is a digest of all the workspace's texts that decide its output and its
// diagnostics. An edit that leaves a file's surface alone keeps the proofs of its importers good,
// so that they are not checked again.
import { dirname, relative, resolve } from 'node:path';
import type * as wire from '#schema';
import type { Tracer } from '../../runtime/adapter';
import { isInPackage } from '../../runtime/trace/paths';
import type { LanguageService, Program, ServiceHost, SourceFile, TypeScript } from './api';
import { type Source, Sources, digestOf } from './sources';
import { declaredTypes, outlineOf } from './surface';

interface Links {
  /** Of the text that they were found in. */
  version: string;
  /** The file itself, and what decides where its imports lead. */
  inputs: wire.Input[];
  targets: string[];
  /** Of the file's path and its targets. */
  digest: string;
}

export interface Grounds {
  proof?: string;
  inputs: wire.Input[];
}

export interface Setting {
  ts: TypeScript;
  /** Parsed files, which the services of one TypeScript share. */
  registry: object;
  roots: string[];
  isTestFile(path: string): boolean;
  /** Called before each file is compiled, with the program that holds it. */
  compiling(program: Program): void;
}

const TYPED_FILE = /\.[cm]?tsx?$/;
/** Beyond it, comparing surfaces would cost about as much as it saves. */
const MOST_COMPARED = 8;
const MOST_PASTS = 8;

export class TypeService {
  /** For ts-jest. */
  readonly languageService: LanguageService;
  private readonly sources: Sources;
  private extra: string[] = [];
  private readonly links = new Map<string, Links>();
  private globals?: { paths: string[]; inputs: wire.Input[] };
  private readonly lenders = new Map<string, string[]>();
  /** For the next file that is compiled. */
  borrowed: string[] = [];
  private readonly surfaces = new Map<string, string | undefined>();
  /** Earlier states with the same surfaces, oldest first: the versions in which each differs. */
  private pasts: Map<string, string>[] = [];
  private compiled?: Grounds;

  constructor(
    private readonly setting: Setting,
    private readonly host: ServiceHost,
    private readonly tracer: Tracer,
  ) {
    const { ts, roots, registry } = setting;
    const sources = (this.sources = new Sources(ts, tracer));
    const typed = roots.filter((path) => TYPED_FILE.test(path));
    const following: ServiceHost = {
      ...host,
      getProjectVersion: () =>
        [sources.generation, host.getCompilationSettings().module, ...this.extra].join(),
      getScriptFileNames: () => [...typed, ...this.extra],
      getScriptVersion: (path) => sources.read(path).version,
      getScriptSnapshot: (path) => {
        const { text } = sources.read(path);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
    };
    const service = ts.createLanguageService(following, registry);
    const getEmitOutput = (path: string) => {
      this.prepareFor(path);
      return service.getEmitOutput(path);
    };
    this.languageService = { ...service, getEmitOutput };
  }

  changed(paths: string[]): void {
    this.sources.doubt(paths);
  }

  /** The files that declare global types for every test, and the inputs of that list. */
  ambient(): { paths: string[]; inputs: wire.Input[] } {
    this.catchUp();
    if (this.globals) return this.globals;
    this.extra = [];
    const files = this.languageService.getProgram().getSourceFiles();
    const paths = files.filter((file) => this.isAmbient(file)).map((file) => file.fileName);
    const inputs = inputsOf(this.reach(files.map((file) => file.fileName)));
    return (this.globals = { paths: paths.sort(), inputs });
  }

  /** The further files with global types that a test file brings, and the inputs of that list. */
  broughtBy(test: string): { paths: string[]; inputs: wire.Input[] } {
    const common = this.ambient();
    if (!this.lenders.has(test)) {
      this.extra = [test];
      this.lenders.set(test, this.furtherGlobals(this.languageService.getProgram()));
    }
    const inputs = [...common.inputs, ...inputsOf(this.reach([test]))];
    return { paths: this.lenders.get(test)!, inputs };
  }

  /** The grounds of the file that was compiled since the last call, if any was. */
  takeCompiled(): Grounds | undefined {
    const { compiled } = this;
    this.compiled = undefined;
    return compiled;
  }

  /** The file's grounds now, if it would compile as it did when it had this proof. */
  confirm(path: string, proof: string): Grounds | undefined {
    const reached = this.reach([path, ...this.ambient().paths, ...this.borrowed]);
    const now = proofOf(path, reached);
    const holds =
      now === proof || this.pasts.findLast((past) => proofOf(path, reached, past) === proof);
    return holds ? { proof: now, inputs: inputsOf(reached) } : undefined;
  }

  private prepareFor(path: string): void {
    const { paths } = this.ambient();
    const { borrowed } = this;
    const reached = this.reach([path, ...paths, ...borrowed]);
    // The latest extra file stays, and spares a new program, only if it brings the same types.
    const program = this.languageService.getProgram();
    if (!program.getSourceFile(path) || this.furtherGlobals(program).join() !== borrowed.join()) {
      this.extra = [...borrowed, path];
    }
    this.setting.compiling(this.languageService.getProgram());
    this.compiled = {
      proof: isInPackage(path) ? undefined : proofOf(path, reached),
      inputs: inputsOf(reached),
    };
  }

  /** A CommonJS file is no module to TypeScript, yet its names are its own. */
  private furtherGlobals(program: Program): string[] {
    const common = new Set(this.globals!.paths);
    return program
      .getSourceFiles()
      .filter((file) => !common.has(file.fileName) && this.isAmbient(file))
      .map((file) => file.fileName)
      .filter((path) => TYPED_FILE.test(path))
      .sort();
  }

  private programWith(path: string): Program {
    if (!this.languageService.getProgram().getSourceFile(path)) this.extra = [path];
    return this.languageService.getProgram();
  }

  private catchUp(): void {
    const edits = this.sources.takeEdits();
    if (edits.size === 0) return;
    const paths = [...edits.keys()];
    const past = new Map(paths.map((path) => [path, this.sources.read(path).version]));
    const comparable =
      edits.size <= MOST_COMPARED && [...edits].every((edit) => this.keepsOutline(...edit));
    const before = comparable ? paths.map((path) => this.surfaceOf(path)) : [];
    this.sources.replace(edits);
    for (const path of paths) this.surfaces.delete(path);
    if (paths.every((path, index) => before[index] && before[index] === this.surfaceOf(path))) {
      this.pasts = [...this.pasts.map((earlier) => new Map([...past, ...earlier])), past];
      // The oldest stays: it is the state of the answers from before this host.
      if (this.pasts.length > MOST_PASTS) this.pasts.splice(1, 1);
    } else {
      this.pasts = [];
      this.surfaces.clear();
      this.globals = undefined;
      this.lenders.clear();
    }
  }

  /** A test file does not count, since it has no importers to spare. */
  private keepsOutline(path: string, { text }: Source): boolean {
    const { ts } = this.setting;
    const old = this.sources.read(path).text;
    if (!TYPED_FILE.test(path) || this.setting.isTestFile(path) || !old || !text) return false;
    return outlineOf(ts, path, old) === outlineOf(ts, path, text);
  }

  private surfaceOf(path: string): string | undefined {
    if (!this.surfaces.has(path)) {
      const program = this.programWith(path);
      const file = program.getSourceFile(path);
      const types = file && declaredTypes(this.setting.ts, program, file);
      this.surfaces.set(path, types && digestOf([types, this.linksOf(path, path).digest]));
    }
    return this.surfaces.get(path);
  }

  private isAmbient(file: SourceFile): boolean {
    const { ts } = this.setting;
    if (file.fileName.endsWith('.json')) return false;
    return (
      !ts.isExternalModule(file) ||
      file.moduleAugmentations.length > 0 ||
      file.statements.some((statement) => ts.isNamespaceExportDeclaration(statement))
    );
  }

  /** The workspace's files among these and all that they import, however indirectly. */
  private reach(starts: string[]): Map<string, Links> {
    const reached = new Map<string, Links>();
    const paths = new Set(starts);
    for (const path of paths) {
      if (isInPackage(path)) continue;
      reached.set(path, this.linksOf(path, starts[0]));
      for (const target of reached.get(path)!.targets) paths.add(target);
    }
    return reached;
  }

  /** `start` brings the file into the program, should that be needed. */
  private linksOf(path: string, start: string): Links {
    const { version } = this.sources.read(path);
    const known = this.links.get(path);
    if (known?.version === version) return known;
    const file = this.programWith(start).getSourceFile(path);
    const { inputs, targets } = file ? this.findLinks(file) : { inputs: [], targets: [] };
    const digest = digestOf([path, ...targets].map((each) => relative(process.cwd(), each)));
    const links = { version, inputs, targets, digest };
    this.links.set(path, links);
    return links;
  }

  private findLinks({ fileName, imports, referencedFiles }: SourceFile) {
    const names = imports.map((literal) => literal.text);
    const resolved = this.host.resolveModuleNames(names, fileName).map((m) => m?.resolvedFileName);
    const referenced = referencedFiles.map((file) => resolve(dirname(fileName), file.fileName));
    const inputs = [
      ...[fileName, ...referenced].map((key): wire.Input => ({ kind: 'file', key })),
      ...names.flatMap((name, index) => [
        ...this.tracer.importInputs(fileName, name, resolved[index]),
        // A stem allows for one extension, and `.d.ts` has two.
        ...this.tracer.importInputs(fileName, `${name.replace(/\.[cm]?jsx?$/, '')}.d`),
      ]),
    ];
    return { inputs, targets: [...resolved.filter((path) => path !== undefined), ...referenced] };
  }
}

/** In a past state, every file but `own` may have had another text. */
function proofOf(own: string, reached: Map<string, Links>, past?: Map<string, string>): string {
  const versionOf = (path: string) => (path === own ? undefined : past?.get(path));
  return digestOf(
    [...reached].map(([path, links]) => links.digest + (versionOf(path) ?? links.version)),
  );
}

function inputsOf(reached: Map<string, Links>): wire.Input[] {
  const inputs = new Map<string, wire.Input>();
  for (const links of reached.values()) {
    for (const input of links.inputs) inputs.set(input.kind + input.key, input);
  }
  return [...inputs.values()];
}
