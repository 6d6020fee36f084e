//! Serves a correct server and judges the client that calls it.
