// Trees and machines saved by an editor, which npcc imports as JSON.

declare module "*.esbt" {
  const tree: unknown
  export default tree
}

declare module "*.esfsm" {
  const machine: unknown
  export default machine
}
