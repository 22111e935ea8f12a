//! Finds where an object or array ends, 64 bytes at a time.

use wide::u8x16;

/// Follows brackets and strings through text that may arrive in pieces. It checks nothing else.
#[derive(Debug, Default, Clone)]
pub struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Nesting {
    /// Reads on from where the last call stopped; the first byte of the first call is the opening bracket.
    /// Returns the offset in `bytes` just past the bracket that closes it.
    #[inline]
    pub fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let (blocks, tail) = bytes.as_chunks::<64>();
        for (index, block) in blocks.iter().enumerate() {
            if let Some(end) = self.scan_block(block) {
                return Some(index * 64 + end);
            }
        }
        self.scan_bytes(tail).map(|end| blocks.len() * 64 + end)
    }

    #[inline]
    fn scan_block(&mut self, block: &[u8; 64]) -> Option<usize> {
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
        if backslashes != 0 || self.escaped {
            return self.scan_bytes(block);
        }
        let mut quoted: u64 = quotes;
        for shift in [1, 2, 4, 8, 16, 32] {
            quoted ^= quoted << shift;
        }
        if self.in_string {
            quoted = !quoted;
        }
        let mut brackets = (opens | closes) & !quoted;
        while brackets != 0 {
            let at = brackets.trailing_zeros();
            self.depth = if opens >> at & 1 == 1 { self.depth + 1 } else { self.depth.saturating_sub(1) };
            if self.depth == 0 {
                self.in_string = false;
                return Some(at as usize + 1);
            }
            brackets &= brackets - 1;
        }
        self.in_string = quoted >> 63 == 1;
        None
    }

    fn scan_bytes(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'"' => self.in_string = !self.in_string,
                b'\\' if self.in_string => self.escaped = true,
                _ if self.in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => {
                    self.depth = self.depth.saturating_sub(1);
                    if self.depth == 0 {
                        return Some(at + 1);
                    }
                }
                _ => {}
            }
        }
        None
    }
}
