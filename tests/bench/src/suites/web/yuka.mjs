// behaviors/guard.ts on Yuka's vehicles, vision and steering. The rules are plain code, which is quicker than its goals.
import { EntityManager, SeekBehavior, Vector3, Vehicle, Vision } from "yuka"

import { mean } from "./measures.mjs"

const players = Array.from({ length: 4 }, () => new Vector3())
let [tick, noises, nextNoises] = [0, [], []]

class Guard extends Vehicle {
  rule = ""
  leg = 0
  called = false
  hasLead = false
  lead = new Vector3()
  holdUntil = 0
  nextStrike = 0
  seek = new SeekBehavior()
  vision = Object.assign(new Vision(this), { range: 18, fieldOfView: (110 * Math.PI) / 180 })

  constructor({ pos, beat }) {
    super()
    this.position.set(...pos)
    this.beat = beat.map((point) => new Vector3(...point))
    this.steering.add(this.seek)
  }

  update(delta) {
    if (tick >= this.holdUntil) this.decide()
    return super.update(delta)
  }

  go(rule, target, speed) {
    this.rule = rule
    this.seek.target = target
    this.maxSpeed = speed
  }

  decide() {
    const seen = players.find((player) => this.vision.visible(player))
    if (seen) return this.engage(seen)
    const noise = noises.find((place) => place !== this.position && place.squaredDistanceTo(this.position) <= 1600)
    if (noise) {
      this.hasLead = true
      this.go("hear", this.lead.copy(noise), 3.5)
    } else if (this.hasLead) {
      this.hasLead = this.position.distanceTo(this.lead) > 1.5
      this.go("lead", this.lead, this.hasLead ? 3.5 : 0)
    } else if (this.called) {
      this.called = false
      this.go("relax", this.lead, 0)
    } else {
      if (this.position.distanceTo(this.beat[this.leg]) <= 0.5) this.leg = (this.leg + 1) % this.beat.length
      this.go("patrol", this.beat[this.leg], 1.5)
    }
  }

  engage(seen) {
    if (seen.distanceTo(this.position) < 1.5) {
      if (tick >= this.nextStrike) this.nextStrike = tick + 30
      this.go("strike", seen, 0)
    } else if (this.called) {
      this.hasLead = false
      this.go("chase", seen, 3.5)
    } else {
      this.called = true
      this.holdUntil = tick + 10
      nextNoises.push(this.position)
      this.go("call out", seen, 0)
    }
  }
}

export default function ({ posts }) {
  const manager = new EntityManager()
  for (const post of posts) manager.add(new Guard(post))
  return {
    tick(places) {
      places.forEach((place, index) => players[index].set(...place))
      ;[noises, nextNoises] = [nextNoises, []]
      manager.update(1 / 60)
      tick++
    },
    guards: () => mean(manager.entities, (guard) => guard.rule === "patrol"),
  }
}
