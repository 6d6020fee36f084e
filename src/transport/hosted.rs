//! An HTTP server that this program starts, waits for and stops.

use std::time::Duration;

use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use url::Url;

use super::{ClientError, Endpoint, Target};
use crate::process::{Process, describe_exit};
use crate::transcript::Loss;

const POLL: Duration = Duration::from_millis(25);
const KNOCK: Duration = Duration::from_secs(1);

pub(crate) struct Hosted(Option<Process>);

impl Hosted {
    /// Starts the command of an HTTP target and waits for its port. Does nothing for other targets.
    pub(crate) async fn start(target: &Target, patience: Duration) -> Result<Self, ClientError> {
        let Target::Http(Endpoint { url, launch: Some(launch), .. }) = target else { return Ok(Self(None)) };
        let address = address(url);
        if accepts(&address).await {
            // Otherwise the verdict would be about whatever holds the port.
            let cause = format!("something already listens on {address}; stop it, or leave out the command");
            return Err(Loss::NotStarted(cause).into());
        }
        let mut process = Process::spawn(launch).map_err(|error| Loss::NotStarted(error.to_string()))?;
        let listening = async {
            while !accepts(&address).await {
                sleep(POLL).await;
            }
        };
        let loss = tokio::select! {
            outcome = timeout(patience, listening) => match outcome {
                Ok(()) => return Ok(Self(Some(process))),
                Err(_) => Loss::NotConnected(format!("nothing listens on {address} after {}", humantime::format_duration(patience))),
            },
            status = process.wait() => Loss::Exited(format!("{} before it listened on {address}", describe_exit(status))),
        };
        Err(ClientError { log: process.stop().await, ..loss.into() })
    }

    /// Stops the server, and returns the end of its output, unredacted.
    pub(crate) async fn stop(self) -> String {
        match self.0 {
            Some(process) => process.stop().await,
            None => String::new(),
        }
    }
}

fn address(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

/// Knocking on a free local port can connect the socket to itself, which is not a server.
async fn accepts(address: &str) -> bool {
    let Ok(Ok(stream)) = timeout(KNOCK, TcpStream::connect(address)).await else { return false };
    let is_itself = stream.local_addr().ok() == stream.peer_addr().ok();
    if is_itself {
        // An ordinary close would keep the port from the server for a minute.
        let _ = stream.set_zero_linger();
    }
    !is_itself
}
