// Calls to the gateway. The login's token is kept by this tab and sent by hand, so no other site can make use of it.

const NUMBER_TYPES = new Set([20, 21, 23, 700, 701, 1700]);
const BOOLEAN_TYPE = 16;

export const isNumeric = (column) => NUMBER_TYPES.has(column.type);
export const hasLogin = () => sessionStorage.getItem('token') !== null;

export async function call(action, body = {}) {
  const headers = {'Content-Type': 'application/json'};
  if (hasLogin()) headers.Authorization = `Bearer ${sessionStorage.getItem('token')}`;
  const response = await fetch(`api/${action}`, {method: 'POST', headers, body: JSON.stringify(body)}).catch(() => {
    throw new Error('The gateway does not answer.');
  });
  if (response.status === 401 && hasLogin()) forgetLogin();
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export async function logIn(user, password) {
  sessionStorage.setItem('token', (await call('login', {user, password})).token);
}

// Loading the page anew also drops all that it showed.
export function forgetLogin() {
  sessionStorage.clear();
  location.reload();
}

function valueOf(text, column) {
  if (text === null) return null;
  if (column.type === BOOLEAN_TYPE) return text === 't';
  return isNumeric(column) ? Number(text) : text;
}

// The rows of one of the queries in ../queries, as objects.
export async function view(name, ...parameters) {
  const {columns, rows} = await call('view', {name, parameters: parameters.map((value) => value?.toString() ?? null)});
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column.name, valueOf(row[i], column)])));
}
