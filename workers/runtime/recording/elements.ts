// DOM nodes and React's elements, as markup. A node's public properties are all getters, so these
// read the fields behind them in jsdom and happy-dom.
import { ABSENT, Table, WeakTable, field, getOwnPropertySymbols } from './builtins';
import { getPrototypeOf, inherited, intrinsic, isObject, keys, nameOf } from './builtins';
import { own, targetOf } from './builtins';
import { Cell } from './ring';
import type { Entries, Shape } from './shapes';
import { detach } from '../probes';

const TEXT_NODE = 3;
const COMMENT_NODE = 8;

const { isArray } = Array;
const describe = intrinsic<string | undefined>(Symbol.prototype, 'description');
const eachInMap = detach<object, [(value: unknown) => void], void>(Map.prototype.forEach);
const symbols = new Table<string, symbol>();
const nodeClasses = new WeakTable<object, boolean>();

/** A field under a symbol that only its library knows. */
function hidden(value: unknown, description: string): unknown {
  const object = isObject(value) ? targetOf(value) : null;
  if (object === null) return ABSENT;
  const known = symbols.get(description);
  const found = known === undefined ? ABSENT : own(object, known);
  if (found !== ABSENT) return found;
  const all = getOwnPropertySymbols(object);
  for (let i = 0; i < all.length; i++) {
    if (describe(all[i]) !== description) continue;
    symbols.set(description, all[i]);
    return own(object, all[i]);
  }
  return ABSENT;
}

function each(list: unknown, visit: (item: unknown) => void): void {
  if (isArray(list)) for (let i = 0; i < list.length; i++) visit(list[i]);
}

/** What differs between the libraries. */
interface Dom {
  tag(node: object): unknown;
  type(node: unknown): unknown;
  text(node: unknown): unknown;
  attributes(node: object, visit: (name: unknown, value: unknown) => void): void;
  children(node: object, visit: (child: unknown) => void): void;
}

const inner = (node: unknown) => hidden(node, 'impl');
const links = (impl: unknown) => hidden(impl, 'DOM SymbolTree');

const jsdom: Dom = {
  tag: (node) => field(inner(node), '_localName'),
  type: (node) => field(inner(node), 'nodeType'),
  text: (node) => field(inner(node), '_data'),
  attributes: (node, visit) =>
    each(field(inner(node), '_attributeList'), (attribute) =>
      visit(field(attribute, '_localName'), field(attribute, '_value')),
    ),
  children(node, visit) {
    let child = field(links(inner(node)), 'firstChild');
    for (; isObject(child); child = field(links(child), 'nextSibling'))
      visit(hidden(child, 'wrapper'));
  },
};

const happyDom: Dom = {
  tag: (node) => hidden(node, 'localName'),
  type: (node) => hidden(node, 'nodeType'),
  text: (node) => hidden(node, 'data'),
  attributes(node, visit) {
    const items = hidden(hidden(node, 'attributes'), 'items');
    if (isObject(items))
      eachInMap(items, (item) => visit(hidden(item, 'name'), hidden(item, 'value')));
  },
  children: (node, visit) => each(hidden(node, 'nodeArray'), visit),
};

function nodeShape(dom: Dom): Shape {
  return {
    kind: Cell.Element,
    listsAll: true,
    label(node) {
      const tag = dom.tag(node);
      return typeof tag === 'string' ? tag : nameOf(field(getPrototypeOf(node), 'constructor'));
    },
    list(node, entries) {
      let total = 0;
      let children = 0;
      const add = (key: unknown, value: unknown): void => {
        entries.add(key, value);
        total++;
      };
      if (typeof dom.text(node) === 'string') add(children++, dom.text(node));
      dom.attributes(node, add);
      dom.children(node, (child) => {
        const type = dom.type(child);
        if (type !== COMMENT_NODE) add(children++, type === TEXT_NODE ? dom.text(child) : child);
      });
      return total;
    },
  };
}

const jsdomNode = nodeShape(jsdom);
const happyDomNode = nodeShape(happyDom);

function isNodeClass(prototype: object): boolean {
  let isNode = nodeClasses.get(prototype);
  if (isNode === undefined) {
    isNode = inherited(prototype, (holder) => own(holder, 'ELEMENT_NODE')) !== ABSENT;
    nodeClasses.set(prototype, isNode);
  }
  return isNode;
}

/** The object must have a prototype. */
export function domShape(object: object): Shape | undefined {
  if (!isNodeClass(getPrototypeOf(object)!)) return undefined;
  if (inner(object) !== ABSENT) return jsdomNode;
  return happyDom.type(object) === ABSENT ? undefined : happyDomNode;
}

function listProps(element: object, entries: Entries): number {
  const props = own(element, 'props');
  const names = isObject(props) ? keys(targetOf(props) ?? {}) : [];
  let total = 0;
  for (let i = 0; i < names.length; i++) {
    if (names[i] === 'children') continue;
    entries.add(names[i], field(props, names[i]));
    total++;
  }
  const children = field(props, 'children');
  if (children === ABSENT) return total;
  const list = isObject(children) ? targetOf(children) : null;
  const count = isArray(list) ? list.length : 1;
  for (let i = 0; i < count && !entries.isFull; i++)
    entries.add(i, isArray(list) ? own(list, i) : children);
  return total + count;
}

const reactElement: Shape = {
  kind: Cell.Element,
  label(element) {
    const type = own(element, 'type');
    if (typeof type === 'string') return type;
    const shown = field(type, 'displayName');
    if (typeof shown === 'string') return shown;
    return nameOf(type) || nameOf(field(type, 'render')) || nameOf(field(type, 'type'));
  },
  list: listProps,
};

export function reactShape(object: object): Shape | undefined {
  const isElement = typeof own(object, '$$typeof') === 'symbol' && own(object, 'props') !== ABSENT;
  return isElement ? reactElement : undefined;
}
