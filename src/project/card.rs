//! The `[[sdcard]]` sections of `wokwi.toml`.

use std::path::Path;

use crate::config::file_in;
use crate::{Diagnostic, NamedFile, Node};

/// The largest SDHC card.
pub const MOST_CARD_BYTES: u64 = 32 << 30;

#[derive(Clone, Debug, Default)]
pub struct CardConfig {
    /// Without one, it is for the first card that nothing else names.
    pub part: Option<String>,
    /// A folder or an image.
    pub source: Option<NamedFile>,
    pub bytes: Option<u64>,
    pub writes_back: bool,
}

pub fn read_card(section: &Node, folder: &Path, warnings: &mut Vec<Diagnostic>) -> Result<CardConfig, Diagnostic> {
    section.warn_of_unknown_keys(&["part", "folder", "image", "size", "writeback"], warnings)?;
    let source = match (file_in(folder, section, "folder")?, file_in(folder, section, "image")?) {
        (Some(source), None) | (None, Some(source)) => source,
        _ => return Err(section.mistake("an `[[sdcard]]` needs either `folder` or `image`")),
    };
    let size = |size: &Node| parse_card_size(size.text()?).map_err(|bad| bad.at(&size.place));
    let flag = |flag: &Node| flag.text()?.parse().map_err(|_| flag.mistake("`writeback` takes `true` or `false`"));
    Ok(CardConfig {
        part: section.setting("part")?.map(Node::text).transpose()?.map(String::from),
        source: Some(source),
        bytes: section.setting("size")?.map(size).transpose()?,
        writes_back: section.setting("writeback")?.map_or(Ok(false), flag)?,
    })
}

/// As in `32M`, `1.5 GB` or a number of bytes.
pub fn parse_card_size(text: &str) -> Result<u64, Diagnostic> {
    let lower = text.trim().to_lowercase();
    let amount = lower.strip_suffix('b').unwrap_or(&lower);
    let scaled =
        [('k', 10), ('m', 20), ('g', 30)].iter().find_map(|&(unit, bits)| Some((amount.strip_suffix(unit)?, bits)));
    let (number, bits) = scaled.unwrap_or((amount, 0));
    let bytes = number.trim().parse().map(|number: f64| (number * f64::from(1 << bits)).round() as u64);
    let problem = match bytes {
        Err(_) | Ok(0) => "is not a size such as `32M`",
        Ok(bytes) if bytes > MOST_CARD_BYTES => "is over the limit of 32 GB",
        Ok(bytes) if bytes % 512 != 0 => "is not a multiple of 512 bytes",
        Ok(bytes) => return Ok(bytes),
    };
    Err(Diagnostic::new(format!("the SD card size `{text}` {problem}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_wokwi_reads_them() {
        for (text, bytes) in
            [("8M", 8 << 20), (" 1.5 gb", 3 << 29), ("512K", 1 << 19), ("4096", 4096), ("32G", 1 << 35)]
        {
            assert_eq!(parse_card_size(text).unwrap(), bytes, "{text}");
        }
        for text in ["", "M", "0", "-8M", "nan", "inf", "1000", "33G", "8T"] {
            assert!(parse_card_size(text).is_err(), "{text}");
        }
    }
}
