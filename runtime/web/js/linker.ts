// Puts compiled kernels in the runtime's function table, where it can call them without going through JavaScript.

export class Linker {
  private readonly free: number[] = []

  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly table: WebAssembly.Table,
  ) {}

  /** Gives the slot of each of the module's exports. It throws where compiling is forbidden. */
  link(code: BufferSource, wallBetween: number): number[] {
    const npcc = { memory: this.memory, wallBetween: this.table.get(wallBetween) as WebAssembly.ImportValue }
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code), { npcc })
    return Object.values(exports).map((piece) => {
      const slot = this.free.pop() ?? this.table.grow(1)
      this.table.set(slot, piece)
      return slot
    })
  }

  unlink(slot: number): void {
    this.table.set(slot, null)
    this.free.push(slot)
  }
}
