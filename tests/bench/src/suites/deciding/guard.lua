-- The guard over FFI columns. They share one struct because a Lua function may have only 60 upvalues.
local count = ...
local ffi = require("ffi")
local sqrt = math.sqrt

ffi.cdef((([[
typedef struct {
  float x[N], z[N], walk[N], run[N], reach[N], leadX[N], leadY[N], leadZ[N];
  int32_t leg[N], beatStart[N], beatLength[N], called[N], hasLead[N], rule[N], holdUntil[N], nextStrike[N];
  int32_t seen[N], heard[N];
  float distance[N], targetX[N], targetY[N], targetZ[N], noiseX[N], noiseY[N], noiseZ[N];
  int32_t mode[N];
  float goalX[N], goalY[N], goalZ[N], speed[N];
  float points[12 * N];
  int32_t events[4 * N];
} Guards;
]]):gsub("%f[%w]N%f[%W]", count + 16)))
local g = ffi.new("Guards")
local used = 0

local STAND, FACE, GO = 0, 1, 2

local function post(i, x, z, beat)
  g.x[i], g.z[i], g.walk[i], g.run[i], g.reach[i], g.rule[i] = x, z, 1.5, 3.5, 1.5, -1
  g.beatStart[i], g.beatLength[i] = used, #beat / 3
  for _, number in ipairs(beat) do
    g.points[used] = number
    used = used + 1
  end
end

local function sense(i, seen, distance, tx, ty, tz, heard, nx, ny, nz)
  g.seen[i], g.distance[i], g.targetX[i], g.targetY[i], g.targetZ[i] = seen and 1 or 0, distance, tx, ty, tz
  g.heard[i], g.noiseX[i], g.noiseY[i], g.noiseZ[i] = heard and 1 or 0, nx, ny, nz
end

local function apart(i, x, z)
  local dx, dz = g.x[i] - x, g.z[i] - z
  return sqrt(dx * dx + dz * dz)
end

local function act(i, mode, x, y, z, speed)
  g.mode[i], g.goalX[i], g.goalY[i], g.goalZ[i], g.speed[i] = mode, x, y, z, speed
end

local function decide(tick)
  local events = 0
  for i = 0, count - 1 do
    if tick >= g.holdUntil[i] then
      local rule, emits = 8, false
      local seen = g.seen[i] ~= 0
      if seen and g.distance[i] < g.reach[i] then
        rule = 0
        if g.rule[i] ~= 0 or tick >= g.nextStrike[i] then
          g.nextStrike[i] = tick + 30
          emits = apart(i, g.targetX[i], g.targetZ[i]) <= g.reach[i]
        end
        act(i, FACE, g.targetX[i], g.targetY[i], g.targetZ[i], 0)
      elseif seen and g.called[i] == 0 then
        rule, emits = 1, g.rule[i] ~= 1
        g.called[i], g.holdUntil[i], g.mode[i] = 1, tick + 10, STAND
      elseif seen then
        rule = 2
        g.hasLead[i] = 0
        act(i, GO, g.targetX[i], g.targetY[i], g.targetZ[i], g.run[i])
      elseif g.heard[i] ~= 0 then
        rule = 3
        g.hasLead[i], g.leadX[i], g.leadY[i], g.leadZ[i] = 1, g.noiseX[i], g.noiseY[i], g.noiseZ[i]
        act(i, GO, g.noiseX[i], g.noiseY[i], g.noiseZ[i], g.run[i])
      elseif g.hasLead[i] ~= 0 and apart(i, g.leadX[i], g.leadZ[i]) > 1.5 then
        rule = 4
        act(i, GO, g.leadX[i], g.leadY[i], g.leadZ[i], g.run[i])
      elseif g.hasLead[i] ~= 0 then
        rule = 5
        g.hasLead[i], g.mode[i] = 0, STAND
      elseif g.called[i] ~= 0 then
        rule = 6
        g.called[i], g.mode[i] = 0, STAND
      elseif g.beatLength[i] > 0 then
        rule = 7
        local at = g.beatStart[i] + 3 * g.leg[i]
        if apart(i, g.points[at], g.points[at + 2]) <= 0.5 then
          g.leg[i] = (g.leg[i] + 1) % g.beatLength[i]
          at = g.beatStart[i] + 3 * g.leg[i]
        end
        act(i, GO, g.points[at], g.points[at + 1], g.points[at + 2], g.walk[i])
      else
        g.mode[i] = STAND
      end
      if emits or rule ~= g.rule[i] then
        g.rule[i], g.events[events], g.events[events + 1] = rule, i, emits and 1 or 0
        events = events + 2
      end
    end
  end
end

return { post = post, sense = sense, decide = decide, rule = function(i) return g.rule[i] end }
