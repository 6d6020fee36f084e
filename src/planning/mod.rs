//! What a migration still involves: deprecated features with their dates, and the steps in order.

mod features;

pub(crate) use features::{FEATURES, Feature};
