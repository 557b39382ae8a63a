// What is drawn into the text: each test's duration, and a tint while a file's coverage is old.
import * as vscode from 'vscode';
import type { Pace, TreeFile } from '#schema';
import type { CoverageView } from './coverage';
import { nodesOf } from './nodes';
import { formatDuration } from './text';
import type { Workspace } from './workspace';

const COLOURS: Record<Pace, string> = {
  fast: 'editorCodeLens.foreground',
  slow: 'editorWarning.foreground',
  slowest: 'editorError.foreground',
};

function durationsOf(file: TreeFile, document: vscode.TextDocument): vscode.DecorationOptions[] {
  const nodes = [...nodesOf(file)];
  // The end of a line has room for one thing: a failure, or else the outermost duration.
  const taken = new Set(nodes.flatMap(({ failures = [] }) => failures.map(({ at }) => at?.line)));
  return nodes.flatMap(({ line, durationMs, pace = 'fast' }) => {
    if (!line || !durationMs || taken.has(line) || line > document.lineCount) return [];
    taken.add(line);
    const { end } = document.lineAt(line - 1).range;
    const after = {
      contentText: formatDuration(durationMs),
      color: new vscode.ThemeColor(COLOURS[pace]),
    };
    return { range: new vscode.Range(end, end), renderOptions: { after } };
  });
}

export function registerDecorations(
  context: vscode.ExtensionContext,
  workspace: Workspace,
  coverage: CoverageView,
): void {
  const duration = vscode.window.createTextEditorDecorationType({ after: { margin: '0 0 0 2ch' } });
  const tint = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('livetest.staleBackground'),
  });
  const drawn = new WeakMap<vscode.TextEditor, { file?: TreeFile; stale: boolean }>();

  const drawEditor = (editor: vscode.TextEditor) => {
    const { document } = editor;
    const place = workspace.locate(document.uri);
    const wanted = vscode.workspace.getConfiguration('livetest', document).get('durations');
    const file = wanted ? place?.root.files.get(place.path) : undefined;
    const stale = coverage.shown && !!place?.root.state?.stale.includes(place.path);
    const before = drawn.get(editor) ?? { stale: false };
    drawn.set(editor, { file, stale });
    if (file !== before.file)
      editor.setDecorations(duration, file ? durationsOf(file, document) : []);
    if (stale !== before.stale)
      editor.setDecorations(tint, stale ? [new vscode.Range(0, 0, document.lineCount, 0)] : []);
  };
  const draw = () => vscode.window.visibleTextEditors.forEach(drawEditor);
  context.subscriptions.push(
    duration,
    tint,
    workspace.onDidChangeTree(draw),
    workspace.onDidChangeState(draw),
    coverage.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
    vscode.workspace.onDidChangeConfiguration(draw),
  );
}
