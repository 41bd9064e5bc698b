//! Runs compiled npcc behaviours inside a game.
