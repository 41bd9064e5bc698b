//! Runs behaviours from their TypeScript source in a `World`, in this process.

mod actions;
mod bodies;
mod bosses;
mod controllers;
mod deciding;
mod examples;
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
