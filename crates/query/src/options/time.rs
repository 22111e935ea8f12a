//! The ways in which a search may spell a time.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// RFC 3339, `YYYY-MM-DD [hh:mm:ss]` in UTC, or Unix time of 10 digits (seconds) or 13 (milliseconds).
pub fn parse_time(text: &str) -> Option<Timestamp> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return match text.len() {
            10 => Timestamp::from_second(text.parse().ok()?).ok(),
            13 => Timestamp::from_millisecond(text.parse().ok()?).ok(),
            _ => None,
        };
    }
    // The lengths rule out a trailing offset, which a civil time would drop without a word.
    let civil =
        || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok().filter(|_| matches!(text.len(), 10 | 19))?).ok();
    text.parse().ok().or_else(civil)
}
