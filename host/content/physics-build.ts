/** Which of Rapier's builds the simulation runs. */
export type PhysicsBuild = "plain" | "simd";

// Only the browser's types declare it.
declare const WebAssembly: { validate(bytes: Uint8Array): boolean };

/** A module whose only content is a function type that returns a SIMD vector. */
const USES_SIMD = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123);

/** Some virtual machines hide the instructions that WebAssembly's SIMD needs. */
export const DEFAULT_PHYSICS: PhysicsBuild = WebAssembly.validate(USES_SIMD) ? "simd" : "plain";
