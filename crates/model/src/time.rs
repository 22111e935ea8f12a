//! The ways in which a user may spell a time or a duration.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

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

/// Such as `90m` or `7d`. It is never negative.
pub fn parse_duration(text: &str) -> Option<SignedDuration> {
    Some(text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.abs())
}
