//! Probes a live server and judges what it answered.
