//! LuaJIT, reading and writing columns through its FFI.

use std::time::Duration;

use mlua::{Function, Lua, Table};

use super::Decider;
use crate::guard::{Post, Senses};
use crate::measure::time;

pub struct LuaJit {
    _lua: Lua,
    module: Table,
    count: usize,
}

impl LuaJit {
    pub fn new(posts: &[Post]) -> Self {
        // SAFETY: this only lets our own script load the FFI library.
        let lua = unsafe { Lua::unsafe_new() };
        let module: Table = lua.load(include_str!("guard.lua")).call(posts.len()).unwrap();
        let post_guard: Function = module.get("post").unwrap();
        for (index, post) in posts.iter().enumerate() {
            post_guard.call::<()>((index, post.pos[0], post.pos[2], post.beat.as_flattened().to_vec())).unwrap();
        }
        Self { _lua: lua, module, count: posts.len() }
    }

    fn function(&self, name: &str) -> Function {
        self.module.get(name).unwrap()
    }
}

impl Decider for LuaJit {
    fn sense(&mut self, senses: &[Senses]) {
        let sense = self.function("sense");
        for (index, senses) in senses.iter().enumerate() {
            let (target, distance) =
                senses.sighting.map_or(([0.0; 3], 1e9), |sighting| (sighting.pos, sighting.distance));
            let (seen, heard, noise) =
                (senses.sighting.is_some(), senses.noise.is_some(), senses.noise.unwrap_or_default());
            sense
                .call::<()>((
                    index, seen, distance, target[0], target[1], target[2], heard, noise[0], noise[1], noise[2],
                ))
                .unwrap();
        }
    }

    fn decide(&mut self, tick: u32) -> Duration {
        let decide = self.function("decide");
        time(|| decide.call::<()>(tick).unwrap())
    }

    fn rules(&mut self) -> Vec<u8> {
        let rule = self.function("rule");
        (0..self.count).map(|index| rule.call(index).unwrap()).collect()
    }
}
