//! Requests made as someone else, or to someone else. No rule about the server's own traffic sees them.

use super::Runner;
use crate::analyze::evidence::Gap;
use crate::transcript::{Exchange, Loss, Reply, Sent};
use crate::transport::{Connection, Endpoint, Target, Timeouts, Until};

impl Runner<'_> {
    /// Sends one request to an HTTP endpoint, on a connection of its own.
    pub(super) async fn send_aside(&mut self, label: &str, endpoint: &Endpoint, sent: Sent) -> Exchange {
        let timeouts = Timeouts::uniform(self.options.timeouts.each);
        let exchange = match Connection::open(&Target::Http(endpoint.clone()), timeouts) {
            Ok(connection) => {
                self.connections_opened += 1;
                let usual = self.connection.replace((self.connections_opened, connection));
                let exchange = self.exchange(sent, Until::Response).await;
                self.connection = usual;
                exchange
            }
            Err(loss) => Exchange { sent, reply: Reply::lost(loss), ..Exchange::default() },
        };
        self.keep_aside(label, exchange)
    }

    pub(super) fn keep_aside(&mut self, label: &str, exchange: Exchange) -> Exchange {
        self.bytes_received += exchange.reply.bytes;
        self.seen.asides.push(Exchange { label: label.to_owned(), ..exchange.clone() });
        exchange
    }

    /// Rules out READY, without casting doubt on what the server's own traffic showed.
    pub(super) fn lose_aside(&mut self, label: &'static str, loss: Loss) {
        self.seen.aside_gap.get_or_insert(Gap { label, loss });
    }
}

/// The same endpoint with another `Authorization` header, or with none.
pub(super) fn authorized_by(endpoint: &Endpoint, authorization: Option<&str>) -> Endpoint {
    let mut endpoint = endpoint.clone();
    // The HTTP client would turn these into a header too.
    let _ = (endpoint.url.set_username(""), endpoint.url.set_password(None));
    endpoint.headers.remove("Authorization");
    authorization.into_iter().for_each(|value| endpoint.headers.set("Authorization", value));
    endpoint
}
