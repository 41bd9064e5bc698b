//! Levels, sight rays and routes for npcc.
