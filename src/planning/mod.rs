//! Deprecations in use and the migration plan, from evidence already gathered.
