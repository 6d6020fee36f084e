use proptest::prelude::*;

use super::*;

#[test]
fn a_known_secret_is_masked_in_each_spelling() {
    let mut redactor = Redactor::default();
    redactor.add("p\"w d/1");
    assert_eq!(redactor.scrub(r#"p"w d/1, p\"w d/1, p%22w+d%2F1"#), "[redacted], [redacted], [redacted]");
}

#[test]
fn unknown_secrets_are_masked_by_shape() {
    for (text, masked) in [
        ("postgres://ann:hunter2@db/x", "postgres://[redacted]@db/x"),
        ("Authorization: Bearer abc123def456", "Authorization: Bearer [redacted]"),
        (r#"{"api_key": "swordfish"}"#, r#"{"api_key": "[redacted]"}"#),
        ("DB_PASSWORD=swordfish next", "DB_PASSWORD=[redacted] next"),
        ("using ghp_0123456789abcdefghij.", "using [redacted]."),
    ] {
        assert_eq!(Redactor::default().scrub(text), masked);
    }
}

#[test]
fn ordinary_text_stays() {
    for text in [
        "Send a bearer token with --token.",
        "token = read_token()",
        "progressToken: string",
        "task-augmented-requests-only",
    ] {
        assert_eq!(Redactor::default().scrub(text), text);
    }
}

#[test]
fn escapes_cannot_reach_a_terminal() {
    assert_eq!(printable("a\u{1b}[2J\r\u{202e}é\n"), "a\\u{1b}[2J\\r\\u{202e}é\n");
}

const SECRET: &str = "FAKE1x9f8a7b6c5d4e";

#[test]
fn a_secret_is_masked_wherever_a_server_or_a_file_usually_puts_it() {
    for form in [
        "git+https://ann:p@§@git.example/a.git",
        "postgres://ann:a/§@db/x",
        "root:§@tcp(db:3306)/x",
        "https://maps.example/api?key=§&q=1",
        "Cookie: theme=dark; sid=§",
        "Set-Cookie: sid=§; Path=/",
        r#"{"cookie": "a=b; sid=§"}"#,
        r#"{\"authorization\": \"Token §\"}"#,
        "Authorization: §",
        r#"headers.set("Authorization", "§")"#,
        r#"SECRET_KEY = "§""#,
        r#"API_TOKEN: Final[str] = "§""#,
        r#"var apiToken string = "§""#,
        "signingKey := `§`",
        r#"config["DB_PASS"] = '§'"#,
        r#"password = "two words §""#,
        r#"if (apiKey !== "§")"#,
        r#"os.environ.get("API_KEY", "§")"#,
        r#"process.env.API_KEY ?? "§""#,
        "STRIPE_KEY=§",
        "ENV API_TOKEN §",
        "server --api-key §",
        "-----BEGIN RSA PRIVATE KEY-----\n§\n§\n-----END RSA PRIVATE KEY-----",
        r"-----BEGIN PRIVATE KEY-----\n§\n§",
    ] {
        let masked = Redactor::default().mask(&form.replace('§', SECRET));
        assert!(!masked.contains("9f8a") && masked.contains(MASK), "{masked}");
        assert_eq!(Redactor::default().mask(&masked), masked);
    }
}

#[test]
fn source_gives_up_the_secrets_further_from_their_names() {
    for form in [
        r#"API_KEY = SecretStr(os.getenv("VENDOR", "§"))"#,
        r#"jwtKey := []byte("§")"#,
        "+const apiKey =\n+  '§';",
        "@@ -9,3 +9,3 @@\n §§§§\n+§§§§\n \"§§§§\\n\" +\n",
    ] {
        assert_eq!(mask_source(&form.replace('§', SECRET)), form.replace("§§§§", "§").replace('§', MASK));
    }
}

#[test]
fn a_secret_of_any_length_is_masked_whole() {
    assert_eq!(mask_source(&format!("SECRET_KEY = '{}'", SECRET.repeat(1000))), "SECRET_KEY = '[redacted]'");
}

#[test]
fn ordinary_code_stays() {
    for code in [
        r#"API_KEY = os.environ["S3_ACCESS_KEY_ID"]"#,
        r#"headers = {"Authorization": f"Bearer {token}"}"#,
        "const headers = { Authorization: `Bearer ${token}` };",
        r#"fields = ["token", "description"]"#,
        "secretKey: config.oauth2.secret,",
        "authorization: z.string().min(10),",
        "signing_key = sha256(material)",
        "signers.Store(KeyTypeEd25519, NewEd25519Signer)",
        "keyType = validationTypeUTF8String",
        r#"TOKEN_URL = "https://login.example/oauth2/token""#,
        r#"max_tokens=100000, model="claude-3-5-sonnet-20241022""#,
        r#"{"key": "PROJ-1234abcd5678", "author": "user12345678x"}"#,
        "http://localhost:3000/@scope/package",
        "PWD=/home/user1/project",
    ] {
        assert_eq!(mask_source(code), code);
    }
}

#[test]
fn an_excerpt_hides_a_secret_whose_name_or_end_it_cuts_off() {
    let line = format!("token = '{SECRET}'; listRoots(); url = 'https://ann:{SECRET}@host'");
    let call = line.find("listRoots").unwrap();
    let (shown, (start, end)) = excerpt(&line, 15..line.len() - 10, call..call + 9);
    assert_eq!(shown, "[redacted]'; listRoots(); url = 'https://[redacted]");
    assert_eq!(&shown[start..end], "listRoots");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn masking_keeps_every_line_and_any_excerpt_can_be_underlined(
        text in r#"(API_KEY|Cookie|password|Bearer |://|@|=|: |"|\\|\n|é| |\+|FAKE1x9f8a7b6c5d4e|-----BEGIN PRIVATE KEY-----){0,14}"#,
        mut cuts in prop::array::uniform4(0..120usize),
    ) {
        prop_assert_eq!(mask_source(&text).matches('\n').count(), text.matches('\n').count());
        cuts.sort_unstable();
        let [from, start, end, to] = cuts.map(|cut| text.floor_char_boundary(cut));
        let (shown, (start, end)) = excerpt(&text, from..to, start..end);
        prop_assert!(shown.get(start..end).is_some());
    }
}
