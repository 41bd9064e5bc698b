// Trees, machines, utility and plans.

import type { Slot, Task } from "./actions.js"
import type { Sets } from "./declarations.js"
import type { BoolLike, NumLike, Query } from "./expressions.js"
import type { Find } from "./things.js"

/** A task that any slot's rule may run. The checker judges its leaves one by one. */
type Composite = Task<Slot>

/** The ways to combine actions. They all nest in one another. */
export interface Tasks<F> {
  /** Tries its children in order on every think; one that runs or succeeds aborts a later one. */
  selector(children: readonly Task[]): Composite
  /** Runs its children in turn until one fails, re-testing the earlier checks on every think. */
  sequence(
    children: readonly Task[],
    options?: {
      /** Starts from the first child on every think, instead of remembering the running one. */
      readonly restart?: boolean
    },
  ): Composite
  /** Runs all its children at once. */
  parallel(
    children: readonly Task[],
    options?: {
      /** Whether all children must succeed (the default) or any one. */
      readonly policy?: "all" | "any"
    },
  ): Composite
  /** Succeeds if `condition` is true, and fails if not. */
  check(
    condition: BoolLike,
    options?: {
      /** A sequence does not test it again while a later child runs. */
      readonly once?: boolean
    },
  ): Composite
  /** Writes facts, as many as it likes, and succeeds. The rest of the task reads them on the same think. */
  set(sets: Sets<F>): Composite
  /** Clears `memory`, and succeeds. */
  forget(): Composite
  /** Swaps the child's success and failure. */
  invert(child: Task): Composite
  /** Succeeds when the child ends, however it ends. */
  succeed(child: Task): Composite
  /** Runs the child `times` times, or for ever with 0, and at most once a think. Fails if the child does. */
  repeat(times: NumLike, child: Task): Composite
  /** Fails for this many ticks after the child has succeeded, or has run and stopped. */
  cooldown(ticks: NumLike, child: Task): Composite
  /** Aborts the child and fails if it has not ended in this many ticks. */
  timeout(ticks: NumLike, child: Task): Composite
  /** Waits for an answer, and keeps it while the child runs. Fails if there is none, or if it is lost meanwhile. */
  using(query: Query | Find, child: Task): Composite
  /** A state machine with a stack. It takes at most one transition a think. */
  machine<Name extends string>(machine: {
    /** The state that it starts in. */
    readonly initial: NoInfer<Name>
    /** The states, by name. */
    readonly states: { readonly [K in Name]: State<F, NoInfer<Name>> }
  }): Composite
  /** Runs the choice with the highest score above 0, and ends as that choice ends. */
  utility(choices: readonly Choice[], options?: Commitment): Composite
  /** Picks a goal as `utility` does, and runs the cheapest actions that reach it. Plans are solved while compiling. */
  plan<Name extends string>(plan: Plan<Name>): Composite
  /** A tree or a machine kept as JSON, with the conditions and actions that the names in it stand for. */
  load(graph: unknown, leaves: Leaves): Composite
}

/** A state of a machine. */
export interface State<F, Name extends string = string> {
  /** What it does. Once this ends, the state is `done` and idles. */
  readonly do?: Task
  /** Fact writes, or a task that ends at once, for when it is entered. */
  readonly enter?: Sets<F> | Task
  /** The same for when a transition leaves it. */
  readonly exit?: Sets<F> | Task
  /** Its transitions; the first whose conditions all hold is taken. */
  readonly to?: readonly Transition<Name>[]
}

/** Where a machine goes, and when. With no condition it always does. */
export type Transition<Name extends string = string> = {
  /** This is true. */
  readonly when?: BoolLike
  /** The state's task has ended: either way, or as named. */
  readonly done?: true | "success" | "failure"
  /** The game has fired this trigger, which the transition then consumes. */
  readonly on?: string
} & (
  | {
      /** Leaves for this state. */
      readonly state: Name
    }
  | {
      /** Suspends the current state, and enters this one on top of it. */
      readonly push: Name
    }
  | {
      /** Leaves, and resumes the state beneath exactly where it was. */
      readonly pop: true
    }
  | {
      /** Ends the machine. */
      readonly end: "success" | "failure"
    }
)

/** Something that competes by score. */
export interface Scored {
  /** Its label. */
  readonly name: string
  /** How much it is wanted. It is never picked at 0 or below. */
  readonly score: NumLike
  /** Multiplies the score; 1 by default. */
  readonly weight?: NumLike
}

/** A choice of `task.utility`. */
export interface Choice extends Scored {
  /** What it does. */
  readonly do: Task
}

/** What keeps scores that are nearly equal from flickering. */
export interface Commitment {
  /** Added to the score of what is running; 0 by default. */
  readonly momentum?: number
  /** Ticks for which a pick is kept at least; 0 by default. */
  readonly commit?: number
  /** Ticks for which a pick that failed is set aside; 60 by default. */
  readonly retry?: number
}

/** What some of a plan's state names are, or should be. */
type Assignment<Name extends string> = { readonly [K in NoInfer<Name>]?: boolean }

/** Goals, and the actions that reach them. */
export interface Plan<Name extends string = string> extends Commitment {
  /** What the planner knows of the world. At most 16 names may bear on one goal. */
  readonly state: { readonly [K in Name]: BoolLike }
  /** The goals. One that is met, or out of reach, is passed over. */
  readonly goals: readonly (Scored & {
    /** What meets it. */
    readonly wants: NoInfer<Assignment<Name>>
  })[]
  /** The actions. */
  readonly actions: readonly {
    /** Its label. */
    readonly name: string
    /** What must hold for it to start and to go on. */
    readonly needs?: NoInfer<Assignment<Name>>
    /** What it promises. Nothing is written: `do` has to bring it about. */
    readonly gives: NoInfer<Assignment<Name>>
    /** Above 0; 1 by default. */
    readonly cost?: number
    /** Ticks for which it is left out after failing, while the plan goes on another way. */
    readonly retry?: number
    /** What it does. */
    readonly do: Task
  }[]
}

/** A leaf, or a function that makes one from a node's `arg` and `params`. */
type Leaf<T> = T | ((arg: string, params: { readonly [name: string]: unknown }) => T)

/** What the names in a graph stand for. */
export interface Leaves {
  /** For condition nodes and transitions. */
  readonly conditions?: { readonly [name: string]: Leaf<BoolLike> }
  /** For action nodes and a state's hooks. */
  readonly actions?: { readonly [name: string]: Leaf<Task> }
}

export {}
