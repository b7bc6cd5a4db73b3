//! The loop IR as an object file carries it: a header, and then the IR in postcard's encoding, in gzip with its checksum.

use std::fmt;
use std::io::{Read, Write};

use fhoist_dialects::loops::{Linkage, Module, Storage, verify};
use fhoist_frontend::source::Sources;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

const MAGIC: &[u8; 8] = b"fhoistIR";
/// The number changes with the definition of the IR. No release reads another's.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/1");

/// What one source file leaves for the link.
#[derive(Serialize, Deserialize)]
pub struct Carried {
    /// A symbol that only this object defines.
    pub marker: String,
    /// Whether the object has no other code than the module's.
    pub is_whole: bool,
    /// The flags that it was compiled with, and a description of the options that they gave on that machine.
    pub flags: Vec<String>,
    pub options: String,
    /// Without their text, unless a record of a run is made or read.
    pub sources: Sources,
    /// Not yet optimized.
    pub module: Module,
}

#[derive(Serialize, Deserialize)]
struct Frame<'a> {
    magic: [u8; 8],
    version: &'a str,
    packed: &'a [u8],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    OtherRelease(String),
    Damaged,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherRelease(version) => write!(f, "has the format {}, not {VERSION}", version.escape_default()),
            Self::Damaged => f.write_str("is damaged"),
        }
    }
}

pub(super) fn plain_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the IR has only sequences of known length")
}

impl Carried {
    pub fn encode(&self) -> Vec<u8> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        let packed =
            packer.write_all(&plain_bytes(self)).and_then(|()| packer.finish()).expect("memory takes any write");
        plain_bytes(&Frame { magic: *MAGIC, version: VERSION, packed: &packed })
    }

    /// Reads one from the front of `bytes`, in which `ld -r` may have put several.
    pub fn decode(bytes: &mut &[u8]) -> Result<Self, Unreadable> {
        let (frame, rest) = postcard::take_from_bytes::<Frame>(bytes).map_err(|_| Unreadable::Damaged)?;
        *bytes = rest;
        if frame.magic != *MAGIC {
            return Err(Unreadable::Damaged);
        }
        if frame.version != VERSION {
            return Err(Unreadable::OtherRelease(frame.version.to_owned()));
        }
        let mut plain = Vec::new();
        GzDecoder::new(frame.packed).read_to_end(&mut plain).map_err(|_| Unreadable::Damaged)?;
        postcard::from_bytes(&plain).ok().filter(Self::is_sound).ok_or(Unreadable::Damaged)
    }

    /// Marks as replaceable the procedures whose symbols may mean other code in the program.
    pub fn keep_public(&mut self, is_public: &dyn Fn(&str) -> bool) {
        let others =
            self.module.procedures.iter_mut().filter(|own| own.linkage != Linkage::Internal && !is_public(&own.symbol));
        others.for_each(|procedure| procedure.linkage = Linkage::Weak);
    }

    fn is_sound(&self) -> bool {
        let is_declared =
            |storage| !matches!(storage, Storage::Global(id) if id.0 as usize >= self.module.globals.len());
        self.module.procedures.iter().all(|procedure| {
            verify(procedure).is_ok() && procedure.locals.objects.iter().all(|object| is_declared(object.storage))
        })
    }
}
