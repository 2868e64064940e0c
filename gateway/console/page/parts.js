// The pieces that pages are made of. Text only ever enters the page as text nodes.

const isShown = (child) => child !== null && child !== undefined && child !== false && child !== '';

// el('a.quiet', {href}, 'text', child): the properties are optional, and an empty child is left out.
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  element.append(...children.flat().filter(isShown));
  return element;
}

// Replaces only the children that differ, so that a refresh takes neither a selection nor a click away.
export function fill(parent, ...children) {
  const wanted = children.flat().filter(isShown);
  wanted.forEach((child, i) => {
    const present = parent.childNodes[i];
    if (!present) parent.append(child);
    else if (!present.isEqualNode(child)) present.replaceWith(child);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

export const badge = (text, tone) => el(`span.badge.${tone}`, text);
export const card = (title, ...children) => el('section.card', el('h2', title), ...children);

// From {name: value}, without the empty values.
export function figures(named, size = '') {
  const shown = Object.entries(named).filter(([, value]) => isShown(value));
  return el(`dl.figures.${size}`, shown.map(([name, value]) => el('div', el('dt', name), el('dd', value))));
}

// Each part is {label, value, tone}.
export function bar(parts, total) {
  const segments = parts.map(({value, tone}) => {
    const segment = el(`span.${tone}`);
    segment.style.width = `${(100 * value) / total}%`;
    return segment;
  });
  return [el('div.bar', segments), el('div.row.legend', parts.map(({label, tone}) => el(`span.${tone}`, label)))];
}

// Each column is [title, function from a row to the cell's content, class].
export function table(columns, whenEmpty) {
  const body = el('tbody');
  const grid = el('table', el('thead', el('tr', columns.map(([title, , kind = '']) => el(`th.${kind}`, title)))), body);
  const empty = el('p.empty', {hidden: true}, whenEmpty);
  return {
    element: el('div.scroll', grid, empty),
    show(rows) {
      rows.forEach((row, i) => {
        const cells = columns.map(([, content, kind = '']) => el(`td.${kind}`, content(row)));
        fill(body.children[i] ?? body.appendChild(el('tr')), cells);
      });
      while (body.children.length > rows.length) body.lastChild.remove();
      grid.hidden = rows.length === 0 && whenEmpty !== undefined;
      empty.hidden = !grid.hidden;
      return this.element;
    },
  };
}

// Runs what the page or its user asked for, and shows a failure in the banner until the next success.
export async function attempt(action) {
  const banner = document.getElementById('trouble');
  try {
    await action();
    banner.textContent = '';
  } catch (error) {
    banner.textContent = error.message;
  }
}
