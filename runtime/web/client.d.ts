// The types of what the Vite plugin imports. Add "@npcc/runtime/client" to `types` in tsconfig.json.

declare module "*?level" {
  const file: import("@npcc/runtime").LevelFile
  export default file
}

declare module "*&level" {
  const file: import("@npcc/runtime").LevelFile
  export default file
}
