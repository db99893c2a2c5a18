/**
 * Groups the nodes that can all reach each other, and puts each group after those that it points to (Tarjan's
 * algorithm, with its own stack, since a chain of mods can be longer than the call stack is deep).
 */
export function stronglyConnected<Node>(nodes: Iterable<Node>, edgesOf: (node: Node) => readonly Node[]): Node[][] {
  const groups: Node[][] = [];
  const open: Node[] = [];
  // Each node's index in `open`, or infinity once its group is complete.
  const places = new Map<Node, number>();
  const trail: { place: number; lowest: number; edges: Iterator<Node> }[] = [];

  function enter(node: Node): void {
    const place = open.push(node) - 1;
    places.set(node, place);
    trail.push({ place, lowest: place, edges: edgesOf(node).values() });
  }

  for (const root of nodes) {
    if (!places.has(root)) enter(root);
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      const edge = step.edges.next();
      if (!edge.done) {
        const place = places.get(edge.value);
        if (place === undefined) enter(edge.value);
        else step.lowest = Math.min(step.lowest, place);
        continue;
      }
      trail.pop();
      const previous = trail.at(-1);
      if (previous) previous.lowest = Math.min(previous.lowest, step.lowest);
      if (step.lowest < step.place) continue;
      const group = open.splice(step.place);
      for (const node of group) places.set(node, Number.POSITIVE_INFINITY);
      groups.push(group);
    }
  }
  return groups;
}
