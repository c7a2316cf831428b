"""Rules of the concrete codes: a module for each, and a small function for each rule."""
