// The login, the theme, and which page is shown.

import {activityPage} from './activity.js';
import {call, forgetLogin, hasLogin, logIn} from './api.js';
import {commandPage} from './command.js';
import {logPage} from './log.js';
import {attempt} from './parts.js';
import {queryPage} from './query.js';
import {sourcesPage} from './sources.js';

const REFRESH_MS = 1000;
const byId = (id) => document.getElementById(id);

function offerThemes() {
  const {dataset} = document.documentElement;
  dataset.theme = localStorage.getItem('theme') ?? '';
  byId('theme').onclick = () => {
    const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    dataset.theme = isDark ? 'light' : 'dark';
    localStorage.setItem('theme', dataset.theme);
  };
}

function askForLogin() {
  const form = byId('login');
  form.hidden = false;
  form.elements.user.focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      logIn(form.elements.user.value, form.elements.password.value)
        .then(() => resolve(form.remove()), (refusal) => (byId('refusal').textContent = refusal.message));
    };
  });
}

// A page has an element, and may have open(), for when it is turned to, and refresh(), for each second that it is seen.
async function showPages(session) {
  const pages = new Map(Object.entries({query: queryPage(session), activity: activityPage(), log: logPage(), sources: sourcesPage(session)}));
  let page;
  window.onhashchange = () => {
    const [name, request] = location.hash.slice(1).split('/');
    page = name === 'command' ? commandPage(request) : pages.get(name) ?? pages.get('query');
    for (const link of document.querySelectorAll('nav a')) link.ariaCurrent = pages.get(link.hash.slice(1)) === page ? 'page' : null;
    document.querySelector('main').replaceChildren(page.element);
    attempt(page.open ?? page.refresh);
  };
  window.onhashchange();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (page.refresh && !document.hidden) await attempt(page.refresh);
  }
}

offerThemes();
if (!hasLogin()) await askForLogin();
byId('console').hidden = false;
byId('logout').onclick = () => call('logout').finally(forgetLogin);
attempt(async () => {
  const session = await call('session');
  byId('user').textContent = session.user;
  await showPages(session);
});
