//! Translates between the terminal and the engine.
