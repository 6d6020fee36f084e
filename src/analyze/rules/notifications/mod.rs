//! Subscriptions, logging and progress.

mod list_changed_delivered;
mod log_level_validated;
mod log_requires_level;
mod progress_valid;
mod streams;
mod subscription_ack_first;
mod subscription_filter_honoured;
mod subscription_graceful_close;
mod subscription_id_tagged;
mod subscriptions_listen;

use crate::analyze::check::Check;

pub(super) static CHECKS: &[&Check] = &[
    &subscriptions_listen::CHECK,
    &subscription_ack_first::CHECK,
    &subscription_id_tagged::CHECK,
    &subscription_filter_honoured::CHECK,
    &list_changed_delivered::CHECK,
    &subscription_graceful_close::CHECK,
    &log_requires_level::CHECK,
    &log_level_validated::CHECK,
    &progress_valid::CHECK,
];
