// Which differences between two interfaces would break a program that was written against the older.
import { isDeepStrictEqual } from 'node:util';

const covers = (wide, narrow) =>
  wide === undefined || (narrow !== undefined && [narrow].flat().every((one) => [wide].flat().includes(one)));

const withIntegers = (types) => types && [types].flat().flatMap((one) => (one === 'number' ? [one, 'integer'] : one));

/** Whether `wide` allows all that `narrow` does. A rule that is not known here must stay as it is. */
function allows(rule, wide, narrow) {
  if (rule === 'type') return covers(withIntegers(wide), narrow);
  if (rule === 'enum') return covers(wide, narrow);
  if (rule === 'default' && narrow === undefined) return true;
  if (rule.startsWith('min')) return (wide ?? -Infinity) <= (narrow ?? -Infinity);
  if (rule.startsWith('max')) return (wide ?? Infinity) >= (narrow ?? Infinity);
  if (rule === 'required' || rule === 'closed') return !wide || narrow === true;
  return isDeepStrictEqual(wide, narrow);
}

/** What is taken may widen. What is given may narrow, and gain fields and named values. */
function holds(name, rule, was, is) {
  if (!name.startsWith('result ')) return allows(rule, is, was);
  return rule === 'enum' ? covers(is ?? [], was ?? []) : allows(rule, was, is);
}

export function breaksBetween(old, now) {
  const changed = Object.entries(old).flatMap(([name, was]) => {
    const is = now[name];
    if (!is) return [`${name} is gone`];
    return Object.keys({ ...was, ...is })
      .filter((rule) => !holds(name, rule, was[rule], is[rule]))
      .map((rule) => `${name}: ${rule} was ${JSON.stringify(was[rule])}, and is ${JSON.stringify(is[rule])}`);
  });
  const demanded = Object.keys(now).filter(
    (name) => !old[name] && now[name].required && !name.startsWith('result ') && old[name.replace(/\.[^.]+$/, '')],
  );
  return [...changed, ...demanded.map((name) => `${name} is new, and required`)];
}
