// What the pages share: elements whose text is always text, and the line to the extension.

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function button(className: string, onClick: () => void, ...children: Child[]) {
  const made = element('button', className, ...children);
  made.addEventListener('click', onClick);
  return made;
}

/** Gives the function that sends. The extension hears `ready` first, each time the page loads. */
export function connect<In, Out>(receive: (message: In) => void): (message: Out) => void {
  const host = acquireVsCodeApi();
  window.addEventListener('message', (event) => receive(event.data));
  host.postMessage({ type: 'ready' });
  return (message) => host.postMessage(message);
}
