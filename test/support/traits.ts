/** The traits of a solid instance that physics does not move. */
export const FIXED = {
  dynamic: false,
  solid: true,
  meetsMap: false,
  gravityScale: 1,
  continuous: false,
  group: 0,
  ignoreGroups: [],
};
