// What every webview starts from. Its page may run our one script and use our style sheets, and
// nothing else: it can load nothing, and Trusted Types make any assignment of HTML throw.
import * as vscode from 'vscode';

/** Shows pages/NAME.ts, styled by media/page.css and media/NAME.css. */
export function showPage(context: vscode.ExtensionContext, webview: vscode.Webview, name: string) {
  const own = (path: string) => vscode.Uri.joinPath(context.extensionUri, path);
  const address = (path: string) => webview.asWebviewUri(own(path)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  webview.options = { enableScripts: true, localResourceRoots: [own('media'), own('out/pages')] };
  webview.html = `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
        <link rel="stylesheet" href="${address('media/page.css')}">
        <link rel="stylesheet" href="${address(`media/${name}.css`)}">
      </head>
      <body><script nonce="${nonce}" src="${address(`out/pages/${name}.js`)}"></script></body>
    </html>`;
}
