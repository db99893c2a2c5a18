/** The node and path that a KHR_animation_pointer channel animates, if an ordinary channel could animate them too. */
export function plainTargetOf(pointer: string): { node: number; path: string } | undefined {
  const [, node, path] = /^\/nodes\/(\d+)\/(translation|rotation|scale|weights)$/.exec(pointer) ?? [];
  return path === undefined ? undefined : { node: Number(node), path };
}
