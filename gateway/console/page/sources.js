// Each source's health and pool.

import {view} from './api.js';
import * as format from './format.js';
import {badge, bar, el, figures, fill} from './parts.js';

const STATE_TONES = {up: 'good', down: 'bad'};

function tile(source) {
  const idle = source.connections - source.connections_in_use;
  return el('section.card',
    el('div.row', el('h2', source.name), badge(source.state, STATE_TONES[source.state] ?? 'warn'),
      el('span.muted.end', [source.dialect, source.version].join(' '))),
    el('pre', source.url),
    source.error && el('p.problem', source.error),
    figures({
      'Tables': format.count(source.tables),
      'Round trip': source.state === 'up' && format.duration(source.round_trip_ms),
      'Pool': `${source.connections} of ${source.max_connections}`,
      'Waiting': format.count(source.waiting),
    }),
    bar([{label: `${source.connections_in_use} in use`, value: source.connections_in_use, tone: 'accent'},
      {label: `${idle} idle`, value: idle, tone: 'plain'}], source.max_connections));
}

export function sourcesPage({admin}) {
  const element = el('div.tiles');
  return {
    element,
    async refresh() {
      const sources = await view('sources');
      const nothing = admin ? 'There are no sources.' : 'Only admins see the sources.';
      fill(element, sources.length > 0 ? sources.map(tile) : el('p.card.empty', nothing));
    },
  };
}
