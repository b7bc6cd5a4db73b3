//! flang's module files, which are Fortran but for the C escapes in their character literals.

use super::Translation;

const SIGNATURE: &[u8] = b"\xef\xbb\xbf!mod$ ";
const VERSION: &[u8] = b"v1 ";

pub fn translate(bytes: &[u8]) -> Result<Translation, String> {
    let after_signature = bytes.strip_prefix(SIGNATURE).ok_or("a module file of an unknown compiler")?;
    if !after_signature.starts_with(VERSION) {
        return Err("an unknown version of flang's module files".into());
    }
    let mut text = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while let Some((&byte, tail)) = rest.split_first() {
        rest = tail;
        if byte != b'\\' {
            text.push(byte);
            continue;
        }
        let (length, escaped) = unescape(rest).ok_or("an escape sequence in a module file")?;
        rest = &rest[length..];
        match escaped {
            b'\n' => text.extend(b"\"//achar(10)//\""),
            b'"' => text.extend(b"\"\""),
            _ => text.push(escaped),
        }
    }
    Ok(Translation { text, ..Translation::default() })
}

/// The length and meaning of what follows a backslash.
fn unescape(text: &[u8]) -> Option<(usize, u8)> {
    let byte = match *text.first()? {
        b'0'..=b'7' => return Some((3, u8::from_str_radix(str::from_utf8(text.get(..3)?).ok()?, 8).ok()?)),
        b'a' => 0x07,
        b'b' => 0x08,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        literal @ (b'\\' | b'"' | b'\'') => literal,
        _ => return None,
    };
    Some((1, byte))
}
