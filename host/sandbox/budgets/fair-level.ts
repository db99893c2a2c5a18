/**
 * Max-min fairness: returns the most that each user may have for each unit of its weight, so that all together take
 * `total`. A user that wants less gets all that it wants. Returns Infinity when there is enough for all.
 */
export function fairLevel(
  users: readonly { readonly wants: number; readonly weight: number }[],
  total: number,
): number {
  let left = total;
  let weights = users.reduce((sum, { weight }) => sum + weight, 0);
  for (const { wants, weight } of users.toSorted((a, b) => a.wants / a.weight - b.wants / b.weight)) {
    if (wants / weight > left / weights) return left / weights;
    left -= wants;
    weights -= weight;
  }
  return Infinity;
}
