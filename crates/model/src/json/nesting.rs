//! Finds where an object or array ends, 64 bytes at a time.

use wide::u8x16;

/// Follows brackets and strings through text that may arrive in pieces. It checks nothing else.
#[derive(Debug, Default, Clone)]
pub struct Nesting {
    depth: i64,
    in_string: bool,
    escaped: bool,
}

impl Nesting {
    /// Reads on from where the last call stopped; the first byte of the first call is the opening bracket.
    /// Returns the offset in `bytes` just past the bracket that closes it.
    pub fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let (blocks, tail) = bytes.as_chunks::<64>();
        for (index, block) in blocks.iter().enumerate() {
            if let Some(end) = self.scan(block, 64) {
                return Some(index * 64 + end);
            }
        }
        if tail.is_empty() {
            return None;
        }
        let mut padded = [0; 64];
        padded[..tail.len()].copy_from_slice(tail);
        self.scan(&padded, tail.len()).map(|end| blocks.len() * 64 + end)
    }

    /// Each mask has a bit for each byte of the block, of which the first `length` are real.
    #[inline(always)]
    fn scan(&mut self, block: &[u8; 64], length: usize) -> Option<usize> {
        let (mut quotes, mut backslashes, mut opens, mut closes) = (0, 0, 0, 0);
        for (index, lane) in block.as_chunks::<16>().0.iter().enumerate() {
            let lane = u8x16::from_array(*lane);
            // `[` and `{` differ in this bit only, as do `]` and `}`.
            let folded = lane | u8x16::splat(0x20);
            let mask = |lane: u8x16, byte: u8| u64::from(lane.simd_eq(u8x16::splat(byte)).to_bitmask()) << (16 * index);
            quotes |= mask(lane, b'"');
            backslashes |= mask(lane, b'\\');
            opens |= mask(folded, b'{');
            closes |= mask(folded, b'}');
        }
        let escaping = escaping(backslashes & !u64::from(self.escaped));
        let mut quoted = quotes & !(escaping << 1 | u64::from(self.escaped));
        // Turns the quotes into the stretches between them.
        for shift in [1, 2, 4, 8, 16, 32] {
            quoted ^= quoted << shift;
        }
        if self.in_string {
            quoted = !quoted;
        }
        let (opens, closes) = (opens & !quoted, closes & !quoted);
        let mut brackets = opens | closes;
        while brackets != 0 {
            let at = brackets.trailing_zeros();
            self.depth += 2 * (opens >> at & 1).cast_signed() - 1;
            if self.depth <= 0 {
                *self = Self::default();
                return Some(at as usize + 1);
            }
            brackets &= brackets - 1;
        }
        self.in_string = quoted >> 63 == 1;
        self.escaped = escaping >> (length - 1) & 1 == 1;
        None
    }
}

/// The backslashes that escape the next byte: the first, third and so on of each run.
#[inline(always)]
fn escaping(backslashes: u64) -> u64 {
    const EVEN: u64 = u64::MAX / 3;
    let run_starts = backslashes & !(backslashes << 1);
    // Adding a run's first bit carries through the run, and so clears it.
    let odd_runs = backslashes & backslashes.wrapping_add(run_starts & EVEN);
    (backslashes & !odd_runs & EVEN) | (odd_runs & !EVEN)
}
