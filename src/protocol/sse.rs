//! An incremental decoder for Server-Sent Events. The caller bounds how much it is fed.

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Event {
    /// The `event` field; empty means `message`.
    pub(crate) name: String,
    pub(crate) data: Vec<u8>,
}

#[derive(Debug, Default)]
pub(crate) struct Decoder {
    line: Vec<u8>,
    event: Event,
    after_carriage_return: bool,
    past_first_line: bool,
}

impl Decoder {
    /// The events that `chunk` completes. Those without data, such as priming events, are dropped.
    pub(crate) fn feed(&mut self, chunk: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for &byte in chunk {
            let continues_crlf = self.after_carriage_return && byte == b'\n';
            self.after_carriage_return = byte == b'\r';
            match byte {
                _ if continues_crlf => {}
                b'\r' | b'\n' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
        }
        events
    }

    fn end_line(&mut self) -> Option<Event> {
        let whole = std::mem::take(&mut self.line);
        let mut line = whole.as_slice();
        if !std::mem::replace(&mut self.past_first_line, true) {
            line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
        }
        if line.is_empty() {
            let mut event = std::mem::take(&mut self.event);
            event.data.pop();
            return (!event.data.trim_ascii().is_empty()).then_some(event);
        }
        let mut parts = line.splitn(2, |&byte| byte == b':');
        let (field, value) = (parts.next()?, parts.next().unwrap_or_default());
        let value = value.strip_prefix(b" ").unwrap_or(value);
        match field {
            b"event" => self.event.name = String::from_utf8_lossy(value).into_owned(),
            b"data" => self.event.data.extend(value.iter().chain(b"\n")),
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const STREAM: &[u8] =
        b"\xef\xbb\xbfevent: endpoint\r\ndata: /x\r\n\r\n: hi\n\nid: 1\ndata:\n\ndata:a\rdata: b\r\rdata: cut";

    #[test]
    fn decodes_every_line_ending_and_skips_comments() {
        let event = |name: &str, data: &[u8]| Event { name: name.into(), data: data.into() };
        assert_eq!(Decoder::default().feed(STREAM), [event("endpoint", b"/x"), event("", b"a\nb")]);
    }

    proptest! {
        #[test]
        fn chunk_boundaries_do_not_matter(size in 1..STREAM.len()) {
            let mut decoder = Decoder::default();
            let events: Vec<_> = STREAM.chunks(size).flat_map(|chunk| decoder.feed(chunk)).collect();
            prop_assert_eq!(events, Decoder::default().feed(STREAM));
        }
    }
}
