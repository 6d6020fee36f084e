//! Manifests of the go ecosystem, read with spans.
