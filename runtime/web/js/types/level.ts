// A level, as a scene describes it.

import type { Vec3 } from "./values.js"

interface Bounds {
  readonly min: Vec3
  readonly max: Vec3
}

export interface Box extends Bounds {
  /** Glass stops only movement, and smoke only sight. */
  readonly blocks?: "all" | "movement" | "sight"
}

export interface Area extends Bounds {
  readonly kind: string
}

export interface Door extends Bounds {
  readonly id: string
  readonly kind?: string
  readonly open?: boolean
}

/** A ladder, a jump or a drop. */
export interface Link {
  readonly from: Vec3
  readonly to: Vec3
  readonly bothWays?: boolean
  readonly kind?: string
}

export interface Light {
  readonly id?: string
  readonly pos: Vec3
  readonly radius: number
  readonly intensity?: number
  readonly color?: Vec3
  readonly lit?: boolean
}

/** A level file that has been read, by an import that ends in `?level` or by `readLevel`. Only this version can use it. */
export interface LevelFile {
  readonly npccLevel: string
}

/** It has at most one of `tiles`, `mesh` and `file`. */
export interface Level {
  /** Rows of equal length, in which `#` is a wall. Tile (column, row) is at x = column and z = row. */
  readonly tiles?: readonly string[]
  /** Three numbers for each vertex. Without `indices`, every three vertices are a triangle. */
  readonly mesh?: { readonly vertices: ArrayLike<number>; readonly indices?: ArrayLike<number> | undefined }
  readonly file?: LevelFile
  /** Whether the mesh is already where the centre of a body may go. */
  readonly navmesh?: boolean
  readonly bounds?: readonly [minX: number, minZ: number, maxX: number, maxZ: number]
  readonly cellSize?: number
  readonly ground?: boolean
  readonly boxes?: readonly Box[]
  readonly links?: readonly Link[]
  readonly lights?: readonly Light[]
  readonly areas?: readonly Area[]
  readonly doors?: readonly Door[]
  readonly stepHeight?: number
  readonly dropHeight?: number
  readonly maxSlope?: number
  readonly ambient?: number
  readonly stealthCost?: number
}

export interface Body {
  /** In metres, 0.35 by default. */
  readonly radius?: number
  /** In metres, 1.8 by default. */
  readonly height?: number
  /** Whether its route avoids light. */
  readonly stealth?: boolean
}

export interface Route {
  readonly found: boolean
  readonly length: number
  readonly points: readonly Vec3[]
}
