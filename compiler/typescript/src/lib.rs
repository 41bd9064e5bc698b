//! Evaluates an npcc behaviour written in TypeScript to IR.
