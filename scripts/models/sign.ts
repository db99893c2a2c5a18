import { block, matte, type Part } from "./kit.ts";

const POST = matte("post", "#6f4524");
const PLANK = matte("plank", "#c08a4e");

/** The survival camp's sign. It stands on the origin and faces +z. */
export function sign(): Part[] {
  const posts = [-0.55, 0.55].map((x) => block([0.12, 1.8, 0.12], [x, 0.9, -0.09], 0.02));
  const planks = [1.1, 1.35, 1.6].map((y, index) => block([1.5, 0.23, 0.07], [index === 1 ? 0.04 : 0, y, 0], 0.02));
  return [
    {
      name: "sign",
      forms: [
        [POST, ...posts],
        [PLANK, ...planks],
      ],
    },
  ];
}
