//! Manifests of the npm ecosystem, read with spans.
