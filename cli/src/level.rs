//! A scene's level, and level files.
