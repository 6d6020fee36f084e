//! The store that replicas share. One connection carries every statement, and is opened again if it breaks.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Row;

const PATIENCE: Duration = Duration::from_secs(10);
/// Replicas that start together take turns. The number only has to be the same for all of them.
const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(20260728);";
const APPEND_ONLY: &str = "
    CREATE OR REPLACE FUNCTION mcp_bridge_refuse() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN RAISE EXCEPTION ''the audit log is append-only''; END';
    DROP TRIGGER IF EXISTS mcp_bridge_audit_append_only ON mcp_bridge_audit;
    CREATE TRIGGER mcp_bridge_audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON mcp_bridge_audit
    FOR EACH STATEMENT EXECUTE FUNCTION mcp_bridge_refuse();";

pub(super) struct Postgres {
    config: Box<Config>,
    client: Mutex<Option<Rc<Client>>>,
}

impl Postgres {
    pub(super) async fn connect(config: &Config) -> anyhow::Result<Self> {
        let postgres = Self { config: Box::new(config.clone()), client: Mutex::default() };
        postgres.client().await?;
        Ok(postgres)
    }

    pub(super) async fn set_up(&self, tables: &str) -> anyhow::Result<()> {
        Ok(self.client().await?.batch_execute(&format!("{TAKE_TURNS} {tables} {APPEND_ONLY}")).await?)
    }

    pub(super) async fn query(&self, sql: &str, params: &[Value]) -> anyhow::Result<Vec<Row>> {
        let cells: Vec<(Box<dyn ToSql + Sync>, Type)> = params.iter().map(to_cell).collect();
        let typed: Vec<_> = cells.iter().map(|(cell, kind)| (&**cell, kind.clone())).collect();
        let client = self.client().await?;
        let Ok(rows) = timeout(PATIENCE, client.query_typed(sql, &typed)).await else {
            // A connection whose other end has vanished would stay silent for many minutes.
            self.client.lock().await.take();
            anyhow::bail!("PostgreSQL did not answer in time");
        };
        Ok(rows?.iter().map(|row| (0..row.len()).map(|column| from_cell(row, column)).collect()).collect())
    }

    async fn client(&self) -> anyhow::Result<Rc<Client>> {
        let mut current = self.client.lock().await;
        if let Some(client) = current.as_ref().filter(|client| !client.is_closed()) {
            return Ok(Rc::clone(client));
        }
        let connecting = timeout(PATIENCE, open(&self.config)).await.context("PostgreSQL did not answer in time")?;
        Ok(Rc::clone(current.insert(Rc::new(connecting?))))
    }
}

async fn open(config: &Config) -> anyhow::Result<Client> {
    let mut config = config.clone();
    // TLS here always checks the certificate, and a default installation offers one that it signed itself.
    let tls = ClientConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions()?;
    let tls = if config.get_ssl_mode() == SslMode::Require {
        tls.with_platform_verifier()?
    } else {
        config.ssl_mode(SslMode::Disable);
        tls.with_root_certificates(RootCertStore::empty())
    };
    let (client, connection) = config.connect(MakeRustlsConnect::new(tls.with_no_client_auth())).await?;
    tokio::spawn(connection);
    Ok(client)
}

fn to_cell(param: &Value) -> (Box<dyn ToSql + Sync + '_>, Type) {
    match param.as_str() {
        Some(text) => (Box::new(text), Type::TEXT),
        None => (Box::new(param.as_i64()), Type::INT8),
    }
}

fn from_cell(row: &tokio_postgres::Row, column: usize) -> Value {
    match row.try_get::<_, i64>(column) {
        Ok(number) => number.into(),
        Err(_) => row.try_get::<_, String>(column).ok().into(),
    }
}
