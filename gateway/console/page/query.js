// A box to run SQL in, with the plan live below it.

import {call, isNumeric, view} from './api.js';
import {commandPage} from './command.js';
import * as format from './format.js';
import {attempt, badge, card, el, fill, table} from './parts.js';
import {operatorsOfExplain, planPicture} from './plan.js';

const JSON_TYPE = 114;
const TRANSACTION_BADGES = {T: ['in a transaction', 'warn'], E: ['in a failed transaction', 'bad']};

function resultCard({columns, rows, tag, truncated}) {
  if (tag === 'EXPLAIN' && columns[0].type === JSON_TYPE) return card('Plan', planPicture().show(operatorsOfExplain(rows[0][0])));
  if (columns.length === 0) return el('p.note.good', tag);
  const cells = columns.map((column, i) => (
    [column.name, (row) => row[i] ?? el('span.null', 'null'), isNumeric(column) ? 'number' : '']));
  return el('section.card.result', el('h2', `${truncated ? 'The first ' : ''}${format.counted(rows.length, 'row')}`),
    table(cells).show(rows));
}

const report = (selector, {severity, sqlstate, message, detail, hint}) => (
  el(selector, el('b', `${severity} ${sqlstate}: `), [message, detail, hint].filter(Boolean).join('\n')));

export function queryPage({example}) {
  const editor = el('textarea', {spellcheck: false, ariaLabel: 'SQL', placeholder: 'SELECT …', value: example});
  const run = el('button.primary', {onclick: () => submit(false)}, 'Run');
  const explain = el('button', {onclick: () => submit(true)}, 'Explain');
  const cancel = el('button.danger', {disabled: true, onclick: () => attempt(() => call('stop'))}, 'Cancel');
  const status = el('span.row.end.muted');
  const outcome = el('div.stack.outcome');
  const details = el('div.stack');
  let watched = null;

  editor.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run.click();
  };

  function setBusy(isBusy) {
    run.disabled = explain.disabled = isBusy;
    cancel.disabled = !isBusy;
  }

  // Shows the request that the named query finds for this box's session.
  async function watch(name) {
    const [found] = await view(name, (await call('session')).session_id);
    if (!found) return;
    if (found.request_id !== watched?.request) {
      watched = {request: found.request_id, page: commandPage(found.request_id)};
      details.replaceChildren(watched.page.element);
    }
    await watched.page.refresh();
  }

  // The gateway counts characters, and the editor UTF-16 units.
  function pointAt(position, sql, start) {
    const offset = start + [...sql].slice(0, position - 1).join('').length;
    editor.focus();
    editor.setSelectionRange(offset, offset + (/^\w+/.exec(editor.value.slice(offset))?.[0].length ?? 1));
    editor.dataset.pointed = [editor.selectionStart, editor.selectionEnd];
  }

  const submit = (isExplain) => send(isExplain).catch((error) => outcome.append(el('p.problem', error.message)));

  async function send(isExplain) {
    const {selectionStart: start, selectionEnd: end} = editor;
    const isSelected = start !== end && editor.dataset.pointed !== String([start, end]);
    const sql = isSelected ? editor.value.slice(start, end) : editor.value;
    const began = performance.now();
    for (const part of [outcome, details, status]) part.replaceChildren();
    watched = null;
    setBusy(true);
    const answer = await call('query', {sql, explain: isExplain}).finally(() => setBusy(false));
    const transaction = TRANSACTION_BADGES[answer.transaction];
    fill(status, transaction && badge(...transaction), el('span', format.duration(performance.now() - began)));
    fill(outcome, answer.notices.map((notice) => report('p.note.warn', notice)), answer.results.map(resultCard),
      answer.error && report('p.problem', answer.error));
    if (answer.error?.position > 0) pointAt(answer.error.position, sql, isSelected ? start : 0);
    const gaveRows = answer.results.at(-1)?.columns.length > 0;
    if (watched || (gaveRows && !isExplain)) await watch('last_of_session');
  }

  const hint = el('span.muted', 'Ctrl+Enter runs the selection, or all.');
  return {
    element: el('div.stack.query', el('section.card', editor, el('div.row', run, explain, cancel, hint, status)), outcome, details),
    refresh: async () => (run.disabled ? watch('running_in_session') : watched?.page.refresh()),
  };
}
