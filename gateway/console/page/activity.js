// What runs, what waits, and who is connected.

import {view} from './api.js';
import {cancelButton, commandLink, stateBadge} from './command.js';
import * as format from './format.js';
import {badge, card, el, figures, fill, table} from './parts.js';

const SESSION_TONES = {active: 'accent', idle: 'plain'};

export function activityPage() {
  const totals = el('section.card');
  const requests = table([
    ['State', stateBadge],
    ['Time', (request) => format.duration(request.total_ms), 'number'],
    ['User', (request) => request.user_name, 'label'],
    ['Band', (request) => format.band(request.band), 'label'],
    ['At sources', (request) => request.backends, 'label'],
    ['Memory', (request) => format.bytes(request.memory), 'number'],
    ['SQL', commandLink, 'sql'],
    ['', cancelButton],
  ], 'Nothing is running.');
  const sessions = table([
    ['Session', (session) => String(session.session_id)],
    ['State', (session) => badge(session.state, SESSION_TONES[session.state] ?? 'warn')],
    ['User', (session) => session.user_name, 'label'],
    ['Application', (session) => session.application, 'label'],
    ['Band', (session) => format.band(session.band), 'label'],
    ['From', (session) => session.client_address],
    ['Connected', (session) => format.time(session.started)],
  ], 'Nobody is connected.');

  return {
    element: el('div.stack', totals, card('Running and waiting', requests.element), card('Sessions', sessions.element)),
    async refresh() {
      const [[sums], running, connected] = [await view('totals'), await view('requests'), await view('sessions')];
      fill(totals, figures({
        'Running': format.count(sums.running), 'Waiting': format.count(sums.waiting),
        'Sessions': format.count(sums.sessions), 'Memory granted': format.bytes(sums.granted),
      }, 'large'));
      requests.show(running);
      sessions.show(connected);
    },
  };
}
