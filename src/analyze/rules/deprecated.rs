//! Features that still work and are on their way out. The evidence is gathered in `analyze::deprecation`.

use super::prelude::*;
use super::transports::GET;
use crate::analyze::deprecation::{http_sse, include_context, logging, roots, sampling};

pub(super) static CHECKS: &[&Check] = &[
    &Check::new(&shared_rules::LOGGING_DEPRECATED, &[], |seen| logging(seen).judgement()).in_any_era(),
    &Check::new(&shared_rules::ROOTS_DEPRECATED, &[], |seen| roots(seen).judgement()).in_any_era(),
    &Check::new(&shared_rules::SAMPLING_DEPRECATED, &[], |seen| sampling(seen).judgement()).in_any_era(),
    &Check::new(&shared_rules::INCLUDECONTEXT_VALUES_DEPRECATED, &[], |seen| include_context(seen).judgement())
        .in_any_era(),
    &Check::new(&shared_rules::HTTP_SSE_TRANSPORT_DEPRECATED, &[&GET], |seen| http_sse(seen).judgement())
        .on(Transport::Http)
        .in_any_era(),
];
