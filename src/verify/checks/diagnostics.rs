//! Reads the complaints of compilers, linters, formatters and test runners out of what they print.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Kind;

/// One complaint, or one failing test.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Diagnostic {
    /// As the tool wrote it. Empty if it named no file.
    pub(super) path: String,
    /// Counted from 1, or 0 if the tool gave none.
    pub(super) line: usize,
    pub(super) column: usize,
    /// The tool's name for this kind of complaint, or the full name of the test.
    pub(super) code: String,
    pub(super) message: String,
    pub(super) is_warning: bool,
    pub(super) is_test: bool,
}

/// Complaints that stand on one line. The first pattern that fits a line is used.
const ONE_LINE: &[&str] = &[
    // tsc, plain and pretty
    r"^(?<path>[^:]+?)[(:](?<line>\d+)[,:](?<column>\d+)(?:\):| -) error (?<code>TS\d+): (?<message>.*)",
    // pyright
    r"^\s*(?<path>[^:]+):(?<line>\d+):(?<column>\d+) - (?<level>error|warning): (?<message>.*?)(?: \((?<code>report\w+)\))?$",
    // mypy
    r"^(?<path>[^:]+\.pyi?):(?<line>\d+):(?:(?<column>\d+):)? error: (?<message>.*?)(?:  \[(?<code>[\w-]+)\])?$",
    // ruff and flake8
    r"^(?<path>[^:]+\.pyi?):(?<line>\d+):(?<column>\d+): (?<code>[A-Z]+\d+|[a-z-]+):? (?:\[\*\] )?(?<message>.*)",
    // Biome
    r"^(?<path>[^: ]+):(?<line>\d+):(?<column>\d+) (?<code>(?:lint|assist|parse)\S*) ",
    // The Go compiler and go vet
    r"^(?:vet: )?(?<path>[^: ]+\.go):(?<line>\d+):(?<column>\d+): (?<message>.*)",
];

/// ESLint names a file on a line of its own, and lists its complaints below that.
const BELOW_A_FILE: &str =
    r"^\s*(?<line>\d+):(?<column>\d+)\s+(?<level>error|warning)\s+(?<message>.*?)(?:\s{2,}(?<code>[@\w/-]+))?$";
const FILE_ALONE: &str = r"^(?:\s*FAIL\s+)?(?<path>[^\s:][^:]*\.[A-Za-z]{1,5})(?: \([\d.]+ ?m?s\))?$";

/// Prettier, black, ruff in two styles, Biome, and the bare list of `gofmt -l`.
const UNFORMATTED: &[&str] = &[
    r"^(?:\[warn\] |[Ww]ould reformat:? |\s*--> )(?<path>[^:]+\.\w+)(?::\d+:\d+)?$",
    r"^(?<path>[^:]+\.\w+):\d+:\d+: unformatted",
    r"^(?<path>\S+) format ━",
    r"^(?<path>[^\s:]+\.\w+)$",
];

/// Runners name a failure several times, so only the first pattern that fits anywhere in a log is used.
const FAILING_TESTS: &[&str] = &[
    // pytest
    r"^(?:FAILED|ERROR) (?<path>[^\s:]+\.py)(?:::(?<code>.+?))?(?: - (?<message>.*))?$",
    // Vitest, which may put the name of a project first
    r"^\s*FAIL\s+(?:\S+\s+)??(?<path>\S+\.\w+) (?:> (?<code>.+)|\[ .* \])$",
    // Jest, below the line that names the file
    r"^\s*● (?<code>.+ › .+|Test suite failed to run|[a-z].+)$",
    // go test
    r"^\s*--- FAIL: (?<code>\S+)",
    // unittest
    r"^(?:FAIL|ERROR): (?<code>test\w*) \(",
    // TAP, as from node --test
    r"^\s*not ok \d+ - (?<code>[^#]+)$",
    // The marks that node --test, AVA, Bun and home-made runners print
    r"^\s*(?:✖|✗|✘|×|❌|\(fail\))\s+(?<code>[^:]*[^:\s])(?:: (?<message>.*))?$",
    // Mocha
    r"^\s+\d+\) (?<code>.*[^:])$",
];

/// What pnpm and Turborepo put in front of each line of a package's output.
const RUNNER_PREFIX: &str = r"^(?:[\w@./-]+ [\w:-]+|[\w@./-]+:[a-z][\w:-]*): ";
const DURATION: &str = r"\s*[(\[][\d.]+ ?m?s[)\]]$";
const TALLY: &str = r"^\d+(?:/\d+)?(?: \([\d.]+%\))?$";

struct Patterns {
    one_line: Vec<Regex>,
    unformatted: Vec<Regex>,
    failing_tests: Vec<Regex>,
    below_a_file: Regex,
    file_alone: Regex,
    runner_prefix: Regex,
    duration: Regex,
    tally: Regex,
}

static PATTERNS: LazyLock<Result<Patterns, regex::Error>> = LazyLock::new(|| {
    let all = |patterns: &[&str]| patterns.iter().map(|pattern| Regex::new(pattern)).collect::<Result<_, _>>();
    Ok(Patterns {
        one_line: all(ONE_LINE)?,
        unformatted: all(UNFORMATTED)?,
        failing_tests: all(FAILING_TESTS)?,
        below_a_file: Regex::new(BELOW_A_FILE)?,
        file_alone: Regex::new(FILE_ALONE)?,
        runner_prefix: Regex::new(RUNNER_PREFIX)?,
        duration: Regex::new(DURATION)?,
        tally: Regex::new(TALLY)?,
    })
});

/// The diagnostics in the output of a check of this `kind`, each once.
pub(super) fn parse(kind: Kind, log: &str) -> Vec<Diagnostic> {
    let Ok(patterns) = &*PATTERNS else { return Vec::new() };
    let log = anstream::adapter::strip_str(log).to_string();
    let lines: Vec<&str> = log.lines().map(str::trim_end).collect();
    let mut found = match kind {
        Kind::Format => patterns.read(&lines, &patterns.unformatted),
        Kind::Tests => patterns.failing_tests(&lines),
        Kind::Types | Kind::Lint => patterns.complaints(&lines),
    };
    let mut seen = std::collections::HashSet::new();
    found.retain(|one| seen.insert((one.path.clone(), one.line, one.column, one.code.clone(), one.message.clone())));
    found
}

impl Patterns {
    fn complaints(&self, lines: &[&str]) -> Vec<Diagnostic> {
        let mut found = self.read(lines, &self.one_line);
        found.extend(self.read(lines, std::slice::from_ref(&self.below_a_file)));
        // A lint script often runs the formatter too.
        found.extend(self.read(lines, &self.unformatted[..1]).into_iter().filter(|file| file.line == 0));
        found
    }

    fn failing_tests(&self, lines: &[&str]) -> Vec<Diagnostic> {
        let each_style = self.failing_tests.iter().map(|style| self.read(lines, std::slice::from_ref(style)));
        let mut tests = each_style.into_iter().find(|tests| !tests.is_empty()).unwrap_or_default();
        // A home-made runner marks its tallies too, as in `❌ Failed: 2` or `❌ Handlers: 46/48 (96%)`.
        tests.retain(|test| !test.path.is_empty() || !self.tally.is_match(&test.message));
        for test in &mut tests {
            test.code = self.duration.replace(&test.code, "").into_owned();
            test.is_test = true;
        }
        // Tests that do not compile are not run, and so not named.
        tests.extend(self.read(lines, &self.one_line));
        tests
    }

    fn read(&self, lines: &[&str], patterns: &[Regex]) -> Vec<Diagnostic> {
        let (mut found, mut latest_file) = (Vec::new(), String::new());
        for line in lines {
            let spellings = [*line, self.runner_prefix.find(line).map_or(*line, |prefix| &line[prefix.end()..])];
            let fits = |pattern: &Regex| spellings.iter().find_map(|text| pattern.captures(text));
            if let Some(parts) = patterns.iter().find_map(fits) {
                found.push(diagnostic(&parts, &latest_file));
            } else if let Some(parts) = fits(&self.file_alone) {
                latest_file = parts["path"].to_owned();
            }
        }
        found
    }
}

fn diagnostic(parts: &Captures, latest_file: &str) -> Diagnostic {
    let text = |name: &str| parts.name(name).map(|part| part.as_str().trim().to_owned());
    let number = |name: &str| text(name).and_then(|digits| digits.parse().ok()).unwrap_or(0);
    Diagnostic {
        path: text("path").unwrap_or_else(|| latest_file.to_owned()),
        line: number("line"),
        column: number("column"),
        code: text("code").unwrap_or_default(),
        message: text("message").unwrap_or_default(),
        is_warning: text("level").is_some_and(|level| level == "warning"),
        is_test: false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(kind: Kind, log: &str) -> Vec<String> {
        parse(kind, log).iter().map(|found| format!("{}:{} {}", found.path, found.line, found.code)).collect()
    }

    #[test]
    fn each_tool_is_read_down_to_its_file_and_line() {
        for (log, expected) in [
            ("src/a b.ts(3,1): error TS2322: Type 'x' is wrong.\n  More.", "src/a b.ts:3 TS2322"),
            ("\x1b[96ma.ts\x1b[0m:3:1 - \x1b[91merror\x1b[0m TS2322: Wrong.", "a.ts:3 TS2322"),
            ("packages/a build: src/a.ts(3,1): error TS2322: Wrong.", "src/a.ts:3 TS2322"),
            ("/p/a.py\n  /p/a.py:4:9 - error: No such (reportCallIssue)\n1 error", "/p/a.py:4 reportCallIssue"),
            ("a.py:4: error: No such  [attr-defined]\na.py:4: note: See", "a.py:4 attr-defined"),
            ("a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.", "a.py:1 F401"),
            ("src/a.ts:2:7 lint/style/useConst  FIXABLE  ━━━━", "src/a.ts:2 lint/style/useConst"),
            ("# example.com/a\nvet: ./a.go:4:2: undefined: y", "./a.go:4 "),
            ("\n/p/a.ts\n  7:3  error  'X' is already defined  no-redeclare\n\n✖ 1 problem", "/p/a.ts:7 no-redeclare"),
            ("Checking formatting...\n[warn] a.ts\n[warn] Code style issues found.", "a.ts:0 "),
        ] {
            assert_eq!(read(Kind::Lint, log), [expected], "{log}");
        }
    }

    #[test]
    fn each_formatter_names_its_files() {
        for log in [
            "Checking formatting...\n[warn] a.py\n[warn] Code style issues found. Run Prettier with --write to fix.",
            "would reformat a.py\n\nOh no!\n1 file would be reformatted.",
            "Would reformat: a.py\n1 file would be reformatted",
            "unformatted: File would be reformatted\n --> a.py:1:1\n  |",
            "a.py format ━━━━━━",
            "a.py",
        ] {
            assert_eq!(read(Kind::Format, log), ["a.py:0 "], "{log}");
        }
    }

    #[test]
    fn each_runner_names_a_failing_test_once() {
        for (log, expected) in [
            ("FAILED t/a.py::T::test_b[x y] - assert 1\n1 failed", "t/a.py:0 T::test_b[x y]"),
            ("ERROR t/a.py - ImportError: no", "t/a.py:0 "),
            ("   × adds 3ms\n FAIL  a.test.ts > sums > adds\nAssertionError", "a.test.ts:0 sums > adds"),
            (" FAIL |unit|  a.test.ts > sums > adds", "a.test.ts:0 sums > adds"),
            (" FAIL   unit  a.test.ts > b.ts > adds", "a.test.ts:0 b.ts > adds"),
            ("FAIL a.test.js (5.1 s)\n  ● sums › adds\n  ● Console\n  ● sums › adds", "a.test.js:0 sums › adds"),
            ("--- FAIL: TestAdd (0.00s)\n    a_test.go:9: got 3\nFAIL", ":0 TestAdd"),
            ("ok 1 - a\nnot ok 2 - adds\nnot ok 3 - later # TODO", ":0 adds"),
            ("✖ adds (1.2ms)\n✖ failing tests:\n✖ adds (1.2ms)", ":0 adds"),
            ("✅ sums\n❌ adds: expected 3\n❌ Failed: 1\n❌ Sums: 1/2 (50%)", ":0 adds"),
        ] {
            assert_eq!(read(Kind::Tests, log), [expected], "{log}");
        }
    }

    proptest! {
        #[test]
        fn any_output_can_be_read(log in "([a-zé.:(),0-9 \n\x1b✖●]|error|FAIL|TS|\\.go){0,60}") {
            for kind in [Kind::Lint, Kind::Format, Kind::Tests] {
                prop_assert!(parse(kind, &log).len() <= 3 * log.lines().count());
            }
        }
    }
}
