// A real VS Code with our VSIX installed: code-server on loopback, seen through Chromium.
import { execFile, execSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { cleanEnvironment, repository } from './environment.mjs';
import { PATIENCE_MS } from './follower.mjs';
import { programs } from './programs.mjs';
import { installToolbox } from './toolbox.mjs';

const run = promisify(execFile);
const TRIES = 10;

// The others cost time, and some of them reach for the network.
const BUILT_IN = ['javascript', 'typescript-basics', 'theme-defaults', 'ms-vscode.js-debug'];

const SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'chat.disableAIFeatures': true,
  'remote.autoForwardPorts': false,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'security.workspace.trust.startupPrompt': 'never',
  'workbench.editor.useModal': 'off',
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  'editor.cursorBlinking': 'solid',
  'editor.quickSuggestions': { other: false, strings: false },
};

/** Installs the extension into a new VS Code that keeps all its files in `home`. Then `open` it. */
export async function installVsCode(home, { env, settings } = {}) {
  const bin = await programs('code-server');
  const code = new VsCode(home, bin, env);
  fs.mkdirSync(join(home, 'data/User'), { recursive: true });
  fs.mkdirSync(join(home, 'built-in'));
  const builtIn = join(bin, '../share/code-server/lib/vscode/extensions');
  for (const name of BUILT_IN) fs.symlinkSync(join(builtIn, name), join(home, 'built-in', name));
  code.configure(settings);
  await code.install();
  return code;
}

class VsCode {
  /** Playwright's page. */
  page;
  #home;
  #node;
  #args;
  #env;
  #password = randomUUID();
  #settings = { ...SETTINGS };
  #server;
  #browser;
  #address;

  constructor(home, bin, env) {
    this.#home = home;
    this.#node = join(bin, 'node');
    this.#args = [
      join(bin, '../share/code-server/out/node/entry.js'),
      `--user-data-dir=${home}/data`,
      `--extensions-dir=${home}/extensions`,
      `--builtin-extensions-dir=${home}/built-in`,
      '--disable-telemetry',
      '--disable-update-check',
    ];
    const folders = ['CONFIG', 'DATA', 'STATE', 'CACHE'].map((kind) => [`XDG_${kind}_HOME`, home]);
    this.#env = cleanEnvironment({
      ...Object.fromEntries(folders),
      HOME: home,
      EXTENSIONS_GALLERY: '{}',
      PASSWORD: this.#password,
      ...env,
    });
  }

  /** Changes the user's settings. */
  configure(changes) {
    Object.assign(this.#settings, changes);
    fs.writeFileSync(join(this.#home, 'data/User/settings.json'), JSON.stringify(this.#settings));
  }

  async install() {
    const vsix = join(this.#home, 'extension.vsix');
    await run('sh', [join(repository, '.ci/vsix'), '--quick', vsix]);
    await run(this.#node, [...this.#args, '--install-extension', vsix], { env: this.#env });
  }

  /** Opens a folder, or a .code-workspace file, in the one window. */
  async open(path, tries = TRIES) {
    if (!this.page) await this.#start();
    const kind = path.endsWith('.code-workspace') ? 'workspace' : 'folder';
    await this.page.goto(`${this.#address}?${kind}=${encodeURIComponent(path)}`);
    await this.page.locator('.statusbar-item').first().waitFor();
    if (kind === 'folder') return;
    // VS Code now and then opens such a file with none of its folders.
    await this.page
      .locator('.explorer-folders-view .monaco-list-row')
      .first()
      .waitFor({ timeout: PATIENCE_MS / TRIES })
      .catch((error) => (tries > 1 ? this.open(path, tries - 1) : Promise.reject(error)));
  }

  async #start() {
    // The caller's PATH, and so its Node, then reaches the tests: no login shell is asked for one.
    const env = { ...this.#env, VSCODE_CLI: '1' };
    this.#server = spawn(
      this.#node,
      [...this.#args, '--bind-addr=127.0.0.1:0', '--disable-proxy'],
      {
        env,
        stdio: ['ignore', 'pipe', 'ignore'],
        detached: true,
      },
    );
    for await (const line of createInterface({ input: this.#server.stdout })) {
      this.#address = /listening on (http:\S+)/.exec(line)?.[1];
      if (this.#address) break;
    }
    if (!this.#address) throw new Error('code-server ended before it listened');
    this.#server.stdout.resume();

    const { chromium } = createRequire(`${await installToolbox('browser')}/`)('playwright-core');
    this.#browser = await chromium.launch({
      executablePath: execSync('command -v chromium').toString().trim(),
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    });
    const context = await this.#browser.newContext({
      viewport: { width: 1280, height: 800 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    context.setDefaultTimeout(PATIENCE_MS);
    await context.request.post(`${this.#address}login`, {
      form: { password: this.#password },
      maxRedirects: 0,
    });
    this.page = await context.newPage();
  }

  async close() {
    await this.#browser?.close();
    if (this.#server?.exitCode !== null) return;
    process.kill(-this.#server.pid, 'SIGKILL');
    await once(this.#server, 'exit');
  }

  /** Picks the row with this text from the open list. */
  async pick(text, timeout) {
    await this.page
      .locator('.quick-input-list .monaco-list-row', { hasText: text })
      .first()
      .click({ timeout });
  }

  /**
   * An open list does not learn of a new file or command, and closes when a view takes the focus.
   * So it is opened anew until it has the row.
   */
  async #ask(input, text, tries = TRIES) {
    await this.page.keyboard.press('F1');
    const timeout = PATIENCE_MS / TRIES;
    try {
      await this.page.locator('.quick-input-box input').fill(input, { timeout });
      await this.pick(text, timeout);
    } catch (error) {
      if (tries === 1) throw error;
      await this.page.keyboard.press('Escape');
      await this.#ask(input, text, tries - 1);
    }
  }

  /** By its title in the palette. */
  command(title) {
    return this.#ask(`>${title}`, title);
  }

  /** Opens the file of this name, with the cursor at the start of a line. */
  async edit(name, line = 1) {
    await this.#ask(`${name}:${line}`, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
    await this.status(`Ln ${line}, Col 1`); // The file may have had the focus before.
  }

  /** Replaces a line, and leaves the file unsaved. */
  async replaceLine(name, line, text) {
    await this.edit(name, line);
    await this.page.keyboard.press('Shift+End');
    await this.page.keyboard.insertText(text);
  }

  save() {
    return this.page.keyboard.press('Control+S');
  }

  /** Those of the active editor. */
  inEditor(selector, options) {
    return this.page
      .locator('.editor-group-container.active .monaco-editor')
      .locator(selector, options);
  }

  /** The lens with this title above a line with that text. The page has them in any order. */
  lens(title, text) {
    const above = `:above(.view-line:has-text("${text}"), 8)`;
    return this.inEditor(`.codelens-decoration a:text-is("${title}")${above}`).first();
  }

  /** The row of the Testing view with this text, and in this state, such as "Passed". */
  treeRow(text, state = '') {
    return this.page
      .locator(`.test-explorer [aria-label*="(${state}"]`, { hasText: text })
      .and(this.page.getByRole('treeitem'));
  }

  /** Waits until an item in the status bar has a label such as "Tests live: 1 failed, 2 passed". */
  status(label) {
    return this.page.locator('.statusbar').getByRole('button', { name: label }).waitFor();
  }

  /** The page of the webview that shows. */
  get webview() {
    return this.page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
  }

  clipboard() {
    return this.page.evaluate('navigator.clipboard.readText()');
  }
}
