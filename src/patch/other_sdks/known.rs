//! The SDKs and frameworks that are recognised, and the release of each that speaks 2026-07-28.

pub(super) struct Known {
    pub(super) ecosystem: &'static str,
    /// A package, or with a final `*` the start of several.
    names: &'static [&'static str],
    /// The first stable release that speaks 2026-07-28, when one is known.
    pub(super) needs: Option<&'static str>,
    /// Whether it brings an SDK of its own choosing.
    pub(super) is_framework: bool,
}

const fn sdk(ecosystem: &'static str, names: &'static [&'static str], needs: Option<&'static str>) -> Known {
    Known { ecosystem, names, needs, is_framework: false }
}

pub(super) static KNOWN: &[Known] = &[
    sdk("cargo", &["rmcp"], Some("3.0.0")),
    sdk(
        "nuget",
        &["ModelContextProtocol", "ModelContextProtocol.Core", "ModelContextProtocol.AspNetCore"],
        Some("2.0.0"),
    ),
    sdk("maven", &["io.modelcontextprotocol.sdk:*"], Some("2.2.0")),
    sdk("maven", &["io.modelcontextprotocol:kotlin-sdk*"], None),
    Known {
        is_framework: true,
        ..sdk(
            "maven",
            &["org.springframework.ai:spring-ai-starter-mcp-server*", "org.springframework.ai:spring-ai-mcp*"],
            None,
        )
    },
    sdk("rubygems", &["mcp"], Some("1.2.0")),
    sdk("composer", &["mcp/sdk"], Some("0.8.0")),
    Known { is_framework: true, ..sdk("composer", &["symfony/mcp-bundle"], None) },
    sdk("swiftpm", &["modelcontextprotocol/swift-sdk"], None),
];

impl Known {
    pub(super) fn includes(&self, package: &str) -> bool {
        self.names.iter().any(|name| match name.strip_suffix('*') {
            Some(start) => package.starts_with(start),
            None => package.eq_ignore_ascii_case(name),
        })
    }
}
