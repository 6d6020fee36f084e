//! The last part of a process's output, read as it comes so that the process never blocks.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::task::JoinSet;

const CAPACITY: usize = 64 * 1024;
/// A process that escaped the group may hold the pipe open for ever.
const DRAIN: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    readers: JoinSet<()>,
}

impl Tail {
    pub(super) fn follow(&mut self, stream: Option<impl AsyncRead + Send + Unpin + 'static>) {
        let Some(mut stream) = stream else { return };
        let bytes = Arc::clone(&self.bytes);
        self.readers.spawn(async move {
            let mut chunk = vec![0; 8192];
            while let Ok(length @ 1..) = stream.read(&mut chunk).await {
                let mut bytes = bytes.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.extend(&chunk[..length]);
                let excess = bytes.len().saturating_sub(CAPACITY);
                bytes.drain(..excess);
            }
        });
    }

    pub(super) async fn finish(&mut self) -> String {
        let _ = tokio::time::timeout(DRAIN, async { while self.readers.join_next().await.is_some() {} }).await;
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let was_cut = bytes.len() == CAPACITY;
        let text = String::from_utf8_lossy(bytes.make_contiguous());
        // Half a line could be half a secret, which redaction would no longer recognise.
        let whole_lines = if was_cut { text.split_once('\n').map_or("", |(_, rest)| rest) } else { &text };
        whole_lines.to_owned()
    }
}
