// Where the author's code is while it runs. `npcc` rewrites each module to keep this up to date (see hooks.ts);
// under node nothing does, and every place is undefined.

/** The compiler's number for a range of source text. The parts of one construct have consecutive numbers. */
export type Place = number | undefined

/** A property read or a call: the whole of it, then its name, then each of its `argumentCount` arguments. */
export interface Site {
  readonly whole: Place
  readonly name: Place
  readonly argumentCount: number
}

/** The places of an object or array literal, and of the entries written in it. */
export interface Literal {
  readonly whole: Place
  entry(key: string | number): { key?: Place; value?: Place } | undefined
}

export const cursor: { place: Place; argumentCount: number; unclaimedCall: Place } = {
  place: undefined,
  argumentCount: 0,
  unclaimedCall: undefined,
}

export const literals = new WeakMap<object, Literal>()

/** A place is the number of a range, plus this times one more than the number of the call around it. */
export const RANGES = 2 ** 26

/** `place`, as reached from `call`. A mistake there is shown at both. */
export function reachedFrom(place: Place, call: Place): Place {
  return place === undefined || call === undefined ? (place ?? call) : (place % RANGES) + ((call % RANGES) + 1) * RANGES
}

const NOWHERE: Site = { whole: undefined, name: undefined, argumentCount: 0 }

/** The read or call that is being evaluated. */
export function currentSite(): Site {
  const { place, argumentCount } = cursor
  if (place === undefined) return NOWHERE
  if (cursor.unclaimedCall === place) cursor.unclaimedCall = undefined
  return { whole: place, name: place + 1, argumentCount }
}

export function argumentPlace(site: Site, index: number): Place {
  return site.whole !== undefined && index < site.argumentCount ? site.whole + 2 + index : undefined
}
