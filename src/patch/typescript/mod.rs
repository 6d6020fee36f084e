//! Rewrites for TypeScript and JavaScript source.
