// The command log, by user, band and time.

import {view} from './api.js';
import {commandLink, stateBadge} from './command.js';
import * as format from './format.js';
import {attempt, el, table} from './parts.js';

const PAGE = 200;

const input = (title, name, type = 'search') => el('label', title, el('input', {name, type}));
const secondsOf = (localTime) => (localTime ? new Date(localTime).getTime() / 1000 : null);

export function logPage() {
  const commands = table([
    ['Started', (command) => format.time(command.started)],
    ['Outcome', stateBadge],
    ['Time', (command) => format.duration(command.total_ms), 'number'],
    ['Rows', (command) => format.count(command.rows), 'number'],
    ['User', (command) => command.user_name, 'label'],
    ['Band', (command) => format.band(command.band), 'label'],
    ['SQL', commandLink, 'sql'],
  ], 'No command matches.');
  const more = el('p.muted', {hidden: true}, `These are the first ${PAGE}. Narrow the search to see others.`);
  const choices = {latest: 'The latest', slowest: 'The slowest', failed: 'Only failed'};
  const form = el('form.card.filters',
    input('User', 'user'), input('Band has', 'band'), input('SQL has', 'text'),
    input('From', 'from', 'datetime-local'), input('Until', 'until', 'datetime-local'),
    el('label', 'Show', el('select', {name: 'show'}, Object.entries(choices).map(([value, text]) => el('option', {value}, text)))),
    el('button.primary', 'Search'));

  async function search() {
    const {user, band, text, from, until, show} = Object.fromEntries(new FormData(form));
    const found = await view(show === 'slowest' ? 'slowest' : 'log', user, band, text, secondsOf(from), secondsOf(until), show === 'failed', PAGE + 1);
    commands.show(found.slice(0, PAGE));
    more.hidden = found.length <= PAGE;
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(search);
  };

  return {element: el('div.stack', form, el('section.card', commands.element, more)), open: search};
}
