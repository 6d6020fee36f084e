//! What to try when the old server does not start, from its language and its log.

use std::sync::LazyLock;

use regex::Regex;

use crate::patch::Ecosystem;

/// A sign in the log, the ecosystem that it is a sign in, and the advice. The first that fits is given.
const SIGNS: &[(&str, Option<Ecosystem>, &str)] = &[
    (
        r"(?i)EADDRINUSE|address already in use",
        None,
        "Its port is taken. Stop what listens there, or give the server another with --env.",
    ),
    (
        r"ModuleNotFoundError|ImportError|has no attribute|unexpected keyword argument",
        Some(Ecosystem::Pypi),
        "A fresh install gives it packages that it cannot run on. Declare a missing one, or hold a newer one back with --old-pin, as in --old-pin 'pydantic<2.12'.",
    ),
    (
        r"Cannot find package|Cannot find module '[^/.]",
        Some(Ecosystem::Npm),
        "It imports a package that the install did not provide. Declare it in package.json, or give the install with --install.",
    ),
    (
        r"MODULE_NOT_FOUND|Cannot find module",
        Some(Ecosystem::Npm),
        "A file of its own is missing, so the build did not make it. Give the build with --build, or the start command after `--`.",
    ),
    (
        r"ERR_UNKNOWN_FILE_EXTENSION|ERR_UNKNOWN_BUILTIN_MODULE|ERR_REQUIRE_ESM|bad option|requires Node",
        Some(Ecosystem::Npm),
        "It needs a later Node.js than the one on PATH, or a runner for TypeScript. Check `engines` in package.json.",
    ),
    (
        r"no Go files|not a main package",
        Some(Ecosystem::Go),
        "That folder holds no program. Name the main package, as in `-- go run ./cmd/server`.",
    ),
    (
        r"(?i)usage:|arguments are required|missing (required )?(argument|option)|non-option arguments|required (option|flag)",
        None,
        "It wants arguments. Give the whole start command after `--`.",
    ),
    (
        r"(?i)ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection refused|could not connect|name resolution|network is unreachable",
        None,
        "It needs a service that it cannot reach. Start that first, or with --reset, and pass its address with --env. Under --offline there is no network.",
    ),
];

static VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\b[A-Z][A-Z0-9]*(_[A-Z0-9]+)+\b").ok());
static ASKS_FOR_ONE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i)required|missing|not set|must be|provide|please set|not defined|environment|KeyError").ok()
});

pub(super) fn for_start(ecosystem: Option<Ecosystem>, log: &str) -> String {
    let fits = |(sign, only_in, _): &&(&str, Option<Ecosystem>, &str)| {
        only_in.is_none_or(|own| Some(own) == ecosystem) && Regex::new(sign).is_ok_and(|sign| sign.is_match(log))
    };
    let advice = match (SIGNS.iter().find(fits), wanted_variable(log)) {
        (Some((_, Some(_), advice)), _) | (Some((_, None, advice)), None) => (*advice).to_owned(),
        (_, Some(name)) => {
            format!("It asks for {name}. Pass that with --env {name}=VALUE; a made-up value often does.")
        }
        (None, None) => "Pass the settings that it needs with --env, or its whole start command after `--`.".to_owned(),
    };
    format!("This is the server before any edit. {advice} --keep leaves the copies.")
}

fn wanted_variable(log: &str) -> Option<&str> {
    let (variable, asks) = (VARIABLE.as_ref()?, ASKS_FOR_ONE.as_ref()?);
    log.lines().rev().filter(|line| asks.is_match(line)).find_map(|line| Some(variable.find(line)?.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_fits_the_language_and_the_log() {
        for (ecosystem, log, expected) in [
            (Ecosystem::Pypi, "ImportError: cannot import name 'x' from 'pydantic'", "--old-pin"),
            (Ecosystem::Pypi, "KeyError: 'WEATHER_API_KEY'", "--env WEATHER_API_KEY=VALUE"),
            (Ecosystem::Npm, "Error: Cannot find module '/p/dist/index.js'", "--build"),
            (Ecosystem::Npm, "[ERR_MODULE_NOT_FOUND]: Cannot find package 'zod'", "package.json"),
            (Ecosystem::Npm, "Usage: server <organization>", "wants arguments"),
            (Ecosystem::Go, "listen tcp :80: bind: address already in use", "port is taken"),
            (Ecosystem::Go, "dial tcp 127.0.0.1:5432: connection refused", "--reset"),
        ] {
            let advice = for_start(Some(ecosystem), log);
            assert!(advice.contains(expected), "{log}: {advice}");
        }
        assert!(!for_start(Some(Ecosystem::Npm), "ImportError").contains("--old-pin"));
    }
}
