//! What a migration can break in the project itself, apart from what its clients get.

use crate::finding::{Level, Rule, Severity};

pub(crate) static ALL: &[&Rule] =
    &[&BUILD_REGRESSED, &START_REGRESSED, &TYPES_REGRESSED, &LINT_REGRESSED, &FORMAT_REGRESSED, &TESTS_REGRESSED];

const REGRESSION: Rule = Rule { severity: Severity::Breaking, level: Level::Advice, ..Rule::BASE };

pub(crate) static BUILD_REGRESSED: Rule = Rule {
    id: "build-regressed",
    title: "The migrated project installs and builds",
    expected: "A project that built before the migration builds after it.",
    remediation: "Run `patch --write`, mend the error by hand, and run `verify` again. --keep leaves the migrated copy to look at.",
    details: "Checked by `verify`. A build may fail on both sides if it has no new compiler error. A failed install counts only when its log shows a conflict between requirements or a compiler error, since the network may be at fault.",
    ..REGRESSION
};

pub(crate) static START_REGRESSED: Rule = Rule {
    id: "start-regressed",
    title: "The migrated server starts",
    expected: "A server that started before the migration starts after it, on every transport.",
    remediation: "Read the end of the server's log, which `verify` prints. --keep leaves the migrated copy to look at.",
    details: "Checked by `verify`. The server exited, never listened, or served neither old nor new clients.",
    ..REGRESSION
};

pub(crate) static TYPES_REGRESSED: Rule = Rule {
    id: "types-regressed",
    title: "The project's type check has no new error",
    expected: "The type check reports nothing that it did not report before the migration.",
    remediation: "Run `patch --write`, mend the line by hand, and run `verify --checks` again.",
    details: "Checked by `verify --checks`, with the project's own script, tsc, mypy or pyright. The line is that of the migrated file.",
    ..REGRESSION
};

pub(crate) static LINT_REGRESSED: Rule = Rule {
    id: "lint-regressed",
    title: "The project's linter has no new complaint",
    expected: "The linter reports nothing that it did not report before the migration.",
    remediation: "Run `patch --write`, mend the line by hand, and run `verify --checks` again.",
    details: "Checked by `verify --checks`, with the project's own script, ESLint, Biome, ruff or `go vet`. The line is that of the migrated file.",
    ..REGRESSION
};

pub(crate) static FORMAT_REGRESSED: Rule = Rule {
    id: "format-regressed",
    title: "Files that were formatted still are",
    expected: "The format check names no file that it did not name before the migration.",
    remediation: "Run the project's formatter on the file. `verify --write` does that for the files that it changes.",
    details: "Checked by `verify --checks`, with the project's own script, Prettier, Biome, ruff, black or gofmt.",
    ..REGRESSION
};

pub(crate) static TESTS_REGRESSED: Rule = Rule {
    id: "tests-regressed",
    title: "The project's own tests still pass",
    expected: "Tests that passed before the migration pass after it.",
    remediation: "Run `verify` again with --keep, and run the tests in the migrated copy.",
    details: "Checked by `verify --checks` and `verify --test`. Tests that already failed are not blamed on the migration, and neither is one that passes on a second try.",
    ..REGRESSION
};
