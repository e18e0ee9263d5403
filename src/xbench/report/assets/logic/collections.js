/** @param {number[]} values */
export const sum = values => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const geometricMean = values => (values.length ? Math.exp(sum(values.map(Math.log)) / values.length) : null);

/** @template T @param {Iterable<T>} items */
export const distinct = items => [...new Set(items)];

/** @template T @param {(T | false | null | undefined | "" | 0)[]} items */
export const present = items => /** @type {T[]} */ (items.filter(Boolean));

/**
 * @template {unknown[]} Given, Found
 * @param {(...values: Given) => Found} compute
 * @param {(...values: Given) => unknown} keyOf
 * @returns {(...values: Given) => Found}
 */
export function memoized(compute, keyOf = (...values) => values.join()) {
  const known = new Map();
  return (...values) => {
    const key = keyOf(...values);
    if (!known.has(key)) known.set(key, compute(...values));
    return known.get(key);
  };
}
