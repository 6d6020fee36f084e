//! Manifests of the python ecosystem, read with spans.
