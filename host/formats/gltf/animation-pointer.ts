/** What a channel of KHR_animation_pointer animates, if that is something that a plain channel can. */
export function plainTargetOf(pointer: string): { node: number; path: string } | undefined {
  const [, node, path] = /^\/nodes\/(\d+)\/(translation|rotation|scale|weights)$/.exec(pointer) ?? [];
  return path === undefined ? undefined : { node: Number(node), path };
}
