//! Finding what is near a point.
