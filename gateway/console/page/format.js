// Figures as people read them. Each gives nothing for null.

const orNothing = (format) => (value) => (value === null || value === undefined ? '' : format(value));
const digits = new Intl.NumberFormat('en', {maximumSignificantDigits: 3});
const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});

export const count = orNothing((value) => Math.round(value).toLocaleString('en'));
export const roughly = orNothing((value) => compact.format(value));
export const counted = (value, noun, format = count) => `${format(value)} ${noun}${value === 1 ? '' : 's'}`;

export const bytes = orNothing((value) => {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  return `${digits.format(value / 1024 ** power)} ${units[power]}`;
});

export const duration = orNothing((ms) => {
  if (ms < 1000) return `${digits.format(Math.round(ms * 100) / 100)} ms`;
  if (ms < 60000) return `${digits.format(ms / 1000)} s`;
  return `${Math.floor(ms / 60000)} min ${Math.floor(ms / 1000) % 60} s`;
});

// The mark of a session's band says nothing unless a transaction's stands before it.
export const band = orNothing((text) => text.replace(/^=S> /, ''));

// From seconds since 1970, in the browser's time zone.
export const time = orNothing((seconds) => {
  const moment = new Date(seconds * 1000);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString(undefined, {dateStyle: isToday ? undefined : 'medium', timeStyle: 'medium', hourCycle: 'h23'});
});
