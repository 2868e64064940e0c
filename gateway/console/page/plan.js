// A plan as a tree of cards, with the result at the top and rows flowing up from the sources.

import * as format from './format.js';
import {badge, el, figures, fill} from './parts.js';

const SVG = 'http://www.w3.org/2000/svg';
const CARD = {width: 272, height: 96};
const GAP = {x: 20, y: 30};
const LEAST_ZOOM = 0.7;

// Turns the result of EXPLAIN (FORMAT JSON) into rows like those of sys.operators.
export function operatorsOfExplain(text) {
  const operators = [];
  const kilobytes = (value) => value && value * 1024;
  const isFigure = (key) => /^(Node Type|Source|Plan|Actual|Guessed|Workers|Disk)|(Cost|Time|Usage)$/.test(key);
  const add = (node, parent) => {
    const details = Object.entries(node).filter(([key, value]) => !isFigure(key) && !(key === 'Join Type' && value === 'Inner'));
    const id = operators.push({
      node_id: operators.length, parent_id: parent, operator: node['Node Type'], source: node.Source,
      sql: node['Source SQL'], detail: details.map(([key, value]) => `${key}: ${[value].flat().join(', ')}`).join('\n'),
      estimated_rows: node['Plan Rows'], rows: node['Actual Rows'], workers: node.Workers, total_ms: node['Actual Total Time'],
      peak_memory: kilobytes(node['Peak Memory Usage']), spilled: kilobytes(node['Disk Usage']),
    }) - 1;
    for (const input of node.Plans ?? []) add(input, id);
  };
  add(JSON.parse(text)[0].Plan, null);
  return operators;
}

// Gives each node's top left corner. Inputs stand as close as their subtrees allow, with their parent over the middle.
function layOut(operators) {
  const inputs = Map.groupBy(operators, (operator) => operator.parent_id);
  const shift = (levels, distance) => levels.flat().forEach((place) => (place.x += distance));
  // The places of a subtree, by depth and from the left.
  const levelsOf = ({node_id: id}) => {
    const below = [];
    for (const levels of (inputs.get(id) ?? []).map(levelsOf)) {
      const overlaps = below.slice(0, levels.length).map((level, depth) => level.at(-1).x + CARD.width + GAP.x - levels[depth][0].x);
      if (overlaps.length > 0) shift(levels, Math.max(...overlaps));
      levels.forEach((level, depth) => (below[depth] ??= []).push(...level));
    }
    return [[{id, x: below.length > 0 ? (below[0][0].x + below[0].at(-1).x) / 2 : 0}], ...below];
  };
  const levels = levelsOf(inputs.get(null)[0]);
  shift(levels, -Math.min(...levels.map((level) => level[0].x)));
  return new Map(levels.flatMap((level, depth) => level.map(({id, x}) => [id, {x, y: depth * (CARD.height + GAP.y)}])));
}

function drawEdge(from, to) {
  const [x1, x2, y2] = [from.x + CARD.width / 2, to.x + CARD.width / 2, to.y + CARD.height];
  const edge = document.createElementNS(SVG, 'path');
  edge.setAttribute('d', `M${x1} ${from.y} C${x1} ${y2 + 4} ${x2} ${from.y - 4} ${x2} ${y2}`);
  return edge;
}

const setBox = (element, box) => Object.entries(box).forEach(([side, size]) => (element.style[side] = `${size}px`));
const titleOf = (operator) => (operator.source ? 'Source Scan' : operator.operator);
const heading = (operator) => [el('b', titleOf(operator)), operator.source && badge(operator.source, 'other')];
const rowsOf = (operator) => operator.rows ?? operator.estimated_rows;

function face(operator) {
  const memory = operator.running ? operator.memory : operator.peak_memory;
  const usage = [operator.workers > 0 && format.counted(operator.workers, 'worker'), memory > 0 && format.bytes(memory)];
  return [
    el('span.row', heading(operator)),
    el('code', operator.sql ?? operator.detail?.replaceAll('\n', ' · ')),
    el('small.row',
      el('span', el('b', format.counted(rowsOf(operator), 'row', format.roughly)),
        operator.rows === undefined ? ' expected' : ` (est. ${format.roughly(operator.estimated_rows)})`),
      operator.running && el('span.rate', `${format.roughly(operator.rows_last_second)}/s`)),
    el('small.row', el('span', usage.filter(Boolean).join(' · ')),
      operator.spilled > 0 && el('span.spill', `${format.bytes(operator.spilled)} spilled`)),
  ];
}

function particulars(operator) {
  return [
    el('h3.row', heading(operator)),
    operator.sql && el('pre', operator.sql),
    operator.detail && el('pre', operator.detail),
    figures({
      'Rows': format.count(operator.rows),
      'Expected': format.count(operator.estimated_rows),
      'Rows per second': operator.running && format.count(operator.rows_last_second),
      'Workers': operator.workers > 0 && format.count(operator.workers),
      'Memory': operator.running && format.bytes(operator.memory),
      'Peak memory': operator.peak_memory > 0 && format.bytes(operator.peak_memory),
      'Spilled': operator.spilled > 0 && format.bytes(operator.spilled),
      'Time': operator.total_ms > 0 && format.duration(operator.total_ms),
      'Strategy': operator.strategy,
    }),
  ];
}

export function planPicture() {
  const canvas = el('div.canvas');
  const field = el('div.field', canvas);
  const aside = el('aside.stack');
  const drawn = new Map();
  let operators = [];
  let shape = '';
  let selected = null;

  // A wide plan shrinks for as long as it stays legible, and then scrolls.
  new ResizeObserver(([{contentRect}]) => requestAnimationFrame(() => {
    canvas.style.zoom = Math.max(LEAST_ZOOM, Math.min(1, contentRect.width / parseFloat(canvas.style.width)));
  })).observe(field);

  function draw() {
    const places = layOut(operators);
    const edges = document.createElementNS(SVG, 'svg');
    const extent = (axis) => Math.max(...[...places.values()].map((place) => place[axis]));
    setBox(canvas, {width: extent('x') + CARD.width, height: extent('y') + CARD.height});
    canvas.replaceChildren(edges);
    drawn.clear();
    for (const {node_id: id, parent_id: parent, source} of operators) {
      const node = el(source ? 'button.node.source' : 'button.node', {onclick: () => update(id)});
      setBox(node, {left: places.get(id).x, top: places.get(id).y, ...CARD});
      canvas.append(node);
      drawn.set(id, {node, edge: parent === null ? null : edges.appendChild(drawEdge(places.get(id), places.get(parent)))});
    }
    selected = (operators.find((operator) => operator.source) ?? operators[0]).node_id;
  }

  function update(selection) {
    selected = selection;
    for (const operator of operators) {
      const {node, edge} = drawn.get(operator.node_id);
      fill(node, face(operator));
      node.classList.toggle('running', Boolean(operator.running));
      node.setAttribute('aria-pressed', operator.node_id === selected);
      edge?.classList.toggle('flowing', Boolean(operator.running) && operator.rows_last_second > 0);
      edge?.setAttribute('stroke-width', Math.min(1.5 + Math.log10(1 + rowsOf(operator)) * 0.8, 8));
      if (operator.node_id === selected) fill(aside, particulars(operator));
    }
  }

  return {
    element: el('div.plan', field, aside),
    // The cards stay in place for as long as the plan is the same.
    show(latest) {
      operators = latest;
      const latestShape = operators.map((operator) => [operator.node_id, operator.parent_id, operator.operator]).join();
      if (latestShape !== shape) draw();
      shape = latestShape;
      update(selected);
      return this.element;
    },
  };
}
