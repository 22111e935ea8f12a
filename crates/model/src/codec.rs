//! Compresses object bodies one at a time, with a dictionary learnt from others of their type.

use std::cell::RefCell;

use zstd::dict::{DecoderDictionary, EncoderDictionary};
use zstd::zstd_safe::{self, CCtx, DCtx, SafeResult};

const LEVEL: i32 = 1;
const DICTIONARY_BYTES: usize = 16 << 10;

thread_local! {
    static COMPRESSOR: RefCell<(CCtx<'static>, Vec<u8>)> = RefCell::new((CCtx::create(), Vec::new()));
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// zstd, with or (by default) without a dictionary.
#[derive(Default)]
pub struct Codec {
    dictionary: Option<(EncoderDictionary<'static>, DecoderDictionary<'static>)>,
}

#[derive(Debug, thiserror::Error)]
#[error("a compressed object cannot be read: {0}")]
pub struct CodecError(&'static str);

impl Codec {
    /// How much sample text [`Codec::train`] wants. More costs time and gains little.
    pub const SAMPLE_BYTES: usize = 128 << 10;

    /// A dictionary for bodies like these, or `None` when they are too few to learn from.
    pub fn train(samples: &[String]) -> Option<Vec<u8>> {
        let heads = samples.iter().map(|sample| &sample.as_bytes()[..sample.len().min(DICTIONARY_BYTES)]);
        zstd::dict::from_samples(&heads.collect::<Vec<_>>(), DICTIONARY_BYTES).ok()
    }

    pub fn with_dictionary(dictionary: &[u8]) -> Result<Self, CodecError> {
        let damaged = |_| CodecError("its dictionary is damaged");
        let encoder = EncoderDictionary::try_copy(dictionary, LEVEL).map_err(damaged)?;
        Ok(Self { dictionary: Some((encoder, DecoderDictionary::try_copy(dictionary).map_err(damaged)?)) })
    }

    pub fn compress(&self, body: &str) -> Box<[u8]> {
        compress_with(body, |context, out| match &self.dictionary {
            Some((encoder, _)) => context.compress_using_cdict(out, body.as_bytes(), encoder.as_cdict()),
            None => context.compress(out, body.as_bytes(), LEVEL),
        })
    }

    pub fn decompress(&self, packed: &[u8]) -> Result<String, CodecError> {
        decompress_with(packed, |context, out| match &self.dictionary {
            Some((_, decoder)) => context.decompress_using_ddict(out, packed, decoder.as_ddict()),
            None => context.decompress(out, packed),
        })
    }

    /// Read from the header alone.
    pub fn body_length(packed: &[u8]) -> Option<usize> {
        Some(u32::try_from(zstd_safe::get_frame_content_size(packed).ok()??).ok()? as usize)
    }

    /// How `body` differs from `base`, which serves as its dictionary.
    pub fn difference(body: &str, base: &str) -> Box<[u8]> {
        compress_with(body, |context, out| context.compress_using_dict(out, body.as_bytes(), base.as_bytes(), LEVEL))
    }

    /// Gives back the body that [`Codec::difference`] was given with this same `base`.
    pub fn apply(difference: &[u8], base: &str) -> Result<String, CodecError> {
        decompress_with(difference, |context, out| context.decompress_using_dict(out, difference, base.as_bytes()))
    }
}

fn compress_with(body: &str, compress: impl FnOnce(&mut CCtx<'static>, &mut Vec<u8>) -> SafeResult) -> Box<[u8]> {
    COMPRESSOR.with_borrow_mut(|(context, scratch)| {
        scratch.clear();
        scratch.reserve(zstd_safe::compress_bound(body.len()));
        compress(context, scratch).expect("any input fits in a buffer of compress_bound");
        let packed = scratch.as_slice().into();
        // One huge object must not pin its size on every thread.
        scratch.clear();
        scratch.shrink_to(256 << 10);
        packed
    })
}

fn decompress_with(
    packed: &[u8],
    decompress: impl FnOnce(&mut DCtx<'static>, &mut Vec<u8>) -> SafeResult,
) -> Result<String, CodecError> {
    let mut body = Vec::new();
    let reserved = Codec::body_length(packed).and_then(|length| body.try_reserve_exact(length).ok());
    reserved.ok_or(CodecError("its header is damaged"))?;
    DECOMPRESSOR
        .with_borrow_mut(|context| decompress(context, &mut body))
        .map_err(|code| CodecError(zstd_safe::get_error_name(code)))?;
    String::from_utf8(body).map_err(|_| CodecError("it is not UTF-8"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dictionary_shrinks_bodies_and_gives_them_back() {
        let body = |n: u64| {
            format!(
                r#"{{"kind":"Pod","metadata":{{"name":"web-{n}"}},"spec":{{"dnsPolicy":"ClusterFirst","priority":{}}}}}"#,
                n * 7919
            )
        };
        let dictionary = Codec::train(&(0..500).map(body).collect::<Vec<_>>()).unwrap();
        let (trained, plain) = (Codec::with_dictionary(&dictionary).unwrap(), Codec::default());
        let packed = trained.compress(&body(1234));
        assert!(packed.len() * 2 < plain.compress(&body(1234)).len());
        assert_eq!(trained.decompress(&packed).unwrap(), body(1234));
        assert!(plain.decompress(&packed).is_err());
    }
}
