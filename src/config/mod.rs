//! What a team stores to adopt the tool: settings, baselines and server lists.
