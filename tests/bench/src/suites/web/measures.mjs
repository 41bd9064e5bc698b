export const mean = (items, measure) => items.reduce((sum, item, index) => sum + measure(item, index), 0) / items.length

export const apart = ([x, , z], [toX, , toZ]) => Math.hypot(toX - x, toZ - z)
