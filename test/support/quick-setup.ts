// vitest runs a setup file again for each test file, but keeps the modules that it imports.
import "./shared-loader.ts";
