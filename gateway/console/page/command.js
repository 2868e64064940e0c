// All that is known of one command, running or ended: its figures, diagnosis, plan and source queries.

import {call, view} from './api.js';
import * as format from './format.js';
import {attempt, badge, bar, card, el, figures, fill, table} from './parts.js';
import {planPicture} from './plan.js';

const TIME_TONES = {queue: 'warn', planning: 'good', client: 'plain', gateway: 'accent'};

export function stateBadge(command) {
  if (command.waiting_for) return badge(`waits for ${command.waiting_for}`, 'warn');
  if (command.running) return badge('running', 'accent');
  return command.sqlstate ? badge(command.sqlstate, 'bad') : badge('ok', 'good');
}

export const commandLink = (command) => el('a', {href: `#command/${command.request_id}`}, command.sql || '(no text)');

// Its value makes it differ from the button of another command when a table is refreshed.
export function cancelButton({request_id: request}) {
  const onclick = () => attempt(() => call('cancel', {request: String(request)}));
  return el('button.danger', {value: request, onclick}, 'Cancel');
}

function summary(command) {
  return [
    el('div.row', el('h2', `Request ${command.request_id}`), stateBadge(command),
      command.running && el('span.end', cancelButton(command))),
    el('pre', command.sql),
    command.error && el('p.problem', command.error),
    figures({
      'User': command.user_name, 'Application': command.application, 'Band': format.band(command.band),
      'Started': format.time(command.started), 'Time': format.duration(command.total_ms),
      'Rows': format.count(command.rows), 'Memory': format.bytes(command.memory),
      'Spilled': command.spilled > 0 && format.bytes(command.spilled),
    }),
    command.plan && el('pre', command.plan),
  ];
}

function diagnosis(findings) {
  const about = (topic) => findings.filter((finding) => finding.topic === topic);
  const times = about('time').filter(({ms}) => ms > 0).map(({subject, ms}) => (
    {label: `${subject} ${format.duration(ms)}`, value: ms, tone: TIME_TONES[subject] ?? 'other'}));
  const evidence = findings.filter(({topic}) => !['cause', 'advice', 'time'].includes(topic));
  const columns = [['Finding', (row) => row.topic], ['About', (row) => row.subject], ['', (row) => row.detail, 'prose']];
  return [
    ...about('cause').map(({subject, detail}) => el('p.note.warn', el('b', `Likeliest cause: ${subject}. `), detail)),
    ...about('advice').map(({detail}) => el('p.note.good', el('b', 'Try: '), detail)),
    ...bar(times, times.reduce((sum, {value}) => sum + value, 0)),
    evidence.length > 0 && table(columns).show(evidence),
  ];
}

function sourceQueryState(query) {
  return query.running || query.sqlstate || query.complete ? stateBadge(query) : badge('stopped early', 'plain');
}

async function find(request) {
  for (const place of ['running_command', 'recent_command', 'logged_command']) {
    const [command] = await view(place, request);
    if (command) return {...command, is_in_memory: place !== 'logged_command'};
  }
  return null;
}

export function commandPage(request) {
  const head = el('section.card.summary');
  const findings = el('div.stack');
  const plan = planPicture();
  const sent = table([
    ['Source', (query) => badge(query.source, 'other')],
    ['State', sourceQueryState],
    ['Time', (query) => format.duration(query.total_ms), 'number'],
    ['Rows', (query) => format.count(query.rows), 'number'],
    ['Size', (query) => format.bytes(query.bytes), 'number'],
    ['SQL', (query) => [el('code', query.sql), query.error && el('p.problem', query.error)], 'prose'],
  ]);
  const cards = {plan: card('Plan', plan.element), diagnosis: card('Diagnosis', findings), sent: card('Sent to sources', sent.element)};
  for (const part of Object.values(cards)) part.hidden = true;
  let hasEnded = false;

  async function load(part, name, show) {
    const rows = await view(name, request);
    cards[part].hidden = rows.length === 0;
    if (rows.length > 0) show(rows);
  }

  return {
    element: el('div.stack', head, cards.plan, cards.diagnosis, cards.sent),
    async refresh() {
      if (hasEnded) return;
      const command = await find(request);
      fill(head, command ? summary(command) : el('p.empty', 'No such command is on record, or it is not yours to see.'));
      if (command) {
        await load('plan', command.running ? 'running_plan' : 'ended_plan', (rows) => plan.show(rows));
        await load('diagnosis', 'diagnosis', (rows) => fill(findings, diagnosis(rows)));
        await load('sent', command.is_in_memory ? 'recent_source_queries' : 'logged_source_queries', (rows) => sent.show(rows));
      }
      hasEnded = !command?.running;
    },
  };
}
