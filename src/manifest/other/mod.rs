//! Manifests of the other ecosystem, read with spans.
