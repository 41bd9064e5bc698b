//! The source of the npcc TypeScript SDK, for the compiler to embed.
