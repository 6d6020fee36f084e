//! Codes from the range that implementations used to share.

use crate::analyze::rules::prelude::*;

pub(super) static CHECK: Check = Check::new(&shared_rules::ERROR_CODE_LEGACY_RANGE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let faults = seen.modern_traffic().filter_map(|exchange| {
        let code =
            exchange.error_code().filter(|&c| (-32019..=-32000).contains(&c) && c != code::OLD_RESOURCE_NOT_FOUND)?;
        let draft = match code {
            -32001 => ", which drafts used for what is now -32020",
            -32003 => ", which drafts used for what is now -32021",
            -32004 => ", which drafts used for what is now -32022",
            _ => "",
        };
        Some(Fault::new(format!("`{}` gave error {code}{draft}", exchange.method())))
    });
    Ok(faults.collect())
}
