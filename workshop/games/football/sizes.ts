// In metres. The stadium's model is made from these too, so run `npm run models` after a change.
export const PITCH = { width: 22, length: 36, height: 12 };
export const GOAL = { width: 7, height: 3, depth: 2 };
