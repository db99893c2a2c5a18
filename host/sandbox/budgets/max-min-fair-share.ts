/**
 * Max-min fairness: returns the most that each user may have for each unit of its weight, so that all together take
 * `total`. A user that wants less gets all that it wants. Returns Infinity when there is enough for all.
 */
export function maxMinFairShare(
  users: readonly { readonly demand: number; readonly weight: number }[],
  total: number,
): number {
  let left = total;
  let weights = users.reduce((sum, { weight }) => sum + weight, 0);
  for (const { demand, weight } of users.toSorted((a, b) => a.demand / a.weight - b.demand / b.weight)) {
    if (demand / weight > left / weights) return left / weights;
    left -= demand;
    weights -= weight;
  }
  return Infinity;
}
