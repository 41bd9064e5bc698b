// It only decides, where npcc's time is for the whole tick.
import mistreevous from "mistreevous"

import { mean } from "./measures.mjs"

const { BehaviourTree, State } = mistreevous
let tick = 0

class Person {
  step = -1
  ends = 0

  constructor([job, mood]) {
    this.job = job
    this.mood = mood
  }

  JobBelow(bound) {
    return this.job < bound
  }

  MoodBelow(bound) {
    return this.mood < bound
  }

  Step(step, ticks) {
    if (this.step !== step) [this.step, this.ends] = [step, tick + ticks]
    return tick < this.ends ? State.RUNNING : State.SUCCEEDED
  }
}

export default function ({ tree, folk }) {
  const people = folk.map((person) => new Person(person))
  const trees = people.map((person) => new BehaviourTree({ type: "root", child: tree }, person))
  return {
    tick() {
      for (const each of trees) each.step()
      tick++
    },
    trees: () => mean(people, (person) => person.step >> 1),
  }
}
