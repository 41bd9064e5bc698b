import type { Vec3 } from "@npcc/runtime"
import * as THREE from "three"

import { buildings, HALF } from "./town.ts"

/** In the order of the zombie's moods. */
const COLORS = [0x6fae5c, 0xffb03a, 0xff3b30].map((hex) => new THREE.Color(hex))

/** Draws the town, the player and a horde, whose arrays the game fills. */
export class View {
  readonly positions: Float32Array
  readonly headings: Float32Array
  readonly moods: Uint8Array
  readonly #renderer = new THREE.WebGLRenderer({ canvas: document.querySelector("canvas")!, antialias: true })
  readonly #camera = new THREE.PerspectiveCamera(45, 1, 1, 300)
  readonly #scene = new THREE.Scene()
  readonly #player = new THREE.Mesh(
    new THREE.CapsuleGeometry(0.45, 1.4),
    new THREE.MeshBasicMaterial({ color: 0x6fe3ff }),
  )
  readonly #horde: THREE.InstancedMesh
  readonly #matrix = new THREE.Matrix4()

  constructor(count: number) {
    this.positions = new Float32Array(3 * count)
    this.headings = new Float32Array(2 * count)
    this.moods = new Uint8Array(count)
    const body = new THREE.CylinderGeometry(0.3, 0.16, 1.6, 5).translate(0, 0.8, 0).rotateX(0.25)
    this.#horde = new THREE.InstancedMesh(body, new THREE.MeshLambertMaterial(), count)
    this.#horde.frustumCulled = false

    const stone = new THREE.MeshLambertMaterial({ color: 0x66708a })
    for (const { min, max } of buildings) {
      const building = new THREE.Mesh(new THREE.BoxGeometry(max[0] - min[0], max[1], max[2] - min[2]), stone)
      building.position.set((min[0] + max[0]) / 2, max[1] / 2, (min[2] + max[2]) / 2)
      this.#scene.add(building)
    }
    const ground = new THREE.PlaneGeometry(2 * HALF, 2 * HALF).rotateX(-Math.PI / 2)
    const moon = new THREE.DirectionalLight(0xffffff, 2)
    moon.position.set(-2, 4, 1.5)
    this.#scene.background = new THREE.Color(0x10141c)
    this.#scene.add(
      new THREE.Mesh(ground, new THREE.MeshLambertMaterial({ color: 0x232a38 })),
      this.#horde,
      this.#player,
    )
    this.#scene.add(moon, new THREE.AmbientLight(0xbfd0ff, 1.1))
    addEventListener("resize", () => this.#fit())
    this.#fit()
  }

  draw(player: Vec3): void {
    const { positions, headings, moods } = this
    for (let index = 0; index < moods.length; index++) {
      const sin = headings[2 * index]
      const cos = headings[2 * index + 1]
      this.#matrix.set(cos, 0, sin, 0, 0, 1, 0, 0, -sin, 0, cos, 0, 0, 0, 0, 1)
      this.#matrix.setPosition(positions[3 * index], positions[3 * index + 1], positions[3 * index + 2])
      this.#horde.setMatrixAt(index, this.#matrix)
      this.#horde.setColorAt(index, COLORS[moods[index] % COLORS.length])
    }
    this.#horde.instanceMatrix.needsUpdate = this.#horde.instanceColor!.needsUpdate = true
    this.#player.position.set(player[0], 1.15, player[2])
    this.#camera.position.set(player[0], 46, player[2] + 30)
    this.#camera.lookAt(this.#player.position)
    this.#renderer.render(this.#scene, this.#camera)
  }

  #fit(): void {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2))
    this.#renderer.setSize(innerWidth, innerHeight, false)
    this.#camera.aspect = innerWidth / innerHeight
    this.#camera.updateProjectionMatrix()
  }
}
