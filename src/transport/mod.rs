//! Sends exactly the bytes given, and records exactly what returns.
