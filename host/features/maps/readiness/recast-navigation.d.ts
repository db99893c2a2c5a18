// The package's declarations import each other without file endings, which Node's resolution cannot follow.
declare module "recast-navigation" {
  export * from "@recast-navigation/core/dist/arrays.js";
  export * from "@recast-navigation/core/dist/raw.js";
  export * from "@recast-navigation/core/dist/recast.js";
}
