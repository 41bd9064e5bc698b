//! Runs behaviours from their TypeScript source in a `World`, in this process.

mod actions;
mod bodies;
mod bosses;
mod controllers;
mod deciding;
mod examples;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod float_modes;
mod generated;
mod hosting;
mod levels;
mod queries;
mod rates;
mod saves;
mod senses;
mod society;
mod support;
mod tasks;
mod terrain;
mod things;
mod values;
mod web;
