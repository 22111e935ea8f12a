//! Numbers in Kubernetes' quantity grammar: `250m`, `4Gi`, `1.5`, `12e6`.

use std::fmt;

const NANO: i128 = 1_000_000_000;

/// Exact to a billionth, and rounded away from zero beyond that, as in Kubernetes. Huge values saturate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity {
    billionths: i128,
}

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let number_length = unsigned.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
        let (number, suffix) = unsigned.split_at(number_length);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.len() + fraction.len() == 0 || fraction.contains('.') {
            return None;
        }
        let (twos, tens) = scale_of(suffix)?;
        let mut exponent = i64::from(tens) + 9 - fraction.len() as i64;
        let (mut digits, mut is_full, most) = (0_i128, false, i128::MAX >> twos);
        for digit in whole.bytes().chain(fraction.bytes()).map(|digit| i128::from(digit - b'0')) {
            // Every digit that fits is kept, so that any value reads back as it prints: a continue token holds it so.
            is_full = is_full || (digits >= most >> 4 && digits > (most - digit) / 10);
            if is_full {
                exponent += 1;
            } else {
                digits = digits * 10 + digit;
            }
        }
        digits <<= twos;
        let power = 10_i128.saturating_pow(u32::try_from(exponent.unsigned_abs()).unwrap_or(u32::MAX));
        let size =
            if exponent >= 0 { digits.saturating_mul(power) } else { digits / power + i128::from(digits % power != 0) };
        Some(Self { billionths: if text.starts_with('-') { -size } else { size } })
    }

    #[must_use]
    pub fn saturating_add(self, other: Self) -> Self {
        Self { billionths: self.billionths.saturating_add(other.billionths) }
    }

    #[must_use]
    pub fn saturating_mul(self, factor: u64) -> Self {
        Self { billionths: self.billionths.saturating_mul(factor.into()) }
    }
}

impl From<i64> for Quantity {
    fn from(whole: i64) -> Self {
        Self { billionths: i128::from(whole) * NANO }
    }
}

/// The suffix as powers of two and ten.
fn scale_of(suffix: &str) -> Option<(u32, i32)> {
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    if let Some(index) = DECIMAL.iter().position(|each| *each == suffix) {
        return Some((0, 3 * index as i32 - 9));
    }
    if let Some(index) = BINARY.iter().position(|each| *each == suffix) {
        return Some((10 * (index as u32 + 1), 0));
    }
    Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
}

/// A plain decimal number, which is also valid JSON.
impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.billionths < 0 { "-" } else { "" };
        let (whole, fraction) = ((self.billionths / NANO).unsigned_abs(), (self.billionths % NANO).unsigned_abs());
        match fraction {
            0 => write!(formatter, "{sign}{whole}"),
            _ => write!(formatter, "{sign}{whole}.{}", format!("{fraction:09}").trim_end_matches('0')),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn reads_the_whole_grammar() {
        let cases = [
            ("3", "3"),
            ("+.5", "0.5"),
            ("5.", "5"),
            ("-250m", "-0.25"),
            ("100n", "0.0000001"),
            ("1.5Gi", "1610612736"),
            ("7Ei", "8070450532247928832"),
            ("2E", "2000000000000000000"),
            ("12e6", "12000000"),
            ("1E-3", "0.001"),
            ("1e-20", "0.000000001"),
            ("0e999999999", "0"),
        ];
        for (text, value) in cases {
            assert_eq!(Quantity::parse(text).unwrap().to_string(), value, "{text}");
        }
        assert!(Quantity::parse("1e999999999") > Quantity::parse("7Ei"));
        assert!(Quantity::parse(&format!("{}Ei", "9".repeat(100))) > Quantity::parse("7Ei"));
    }

    #[test]
    fn a_value_that_has_saturated_reads_back_as_it_prints() {
        // A commit's short hash may look like the first.
        for text in ["12e4567", "-1e99", "170141183460469231731687303715.884105721"] {
            let value = Quantity::parse(text).unwrap();
            assert_eq!(Quantity::parse(&value.to_string()), Some(value), "{text}");
        }
    }

    #[test]
    fn refuses_everything_else() {
        for text in ["", ".", "Gi", "1K", "1gi", "1.2.3", "1 Gi", "--1", "1e", "0x10", "2026-01-15"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
