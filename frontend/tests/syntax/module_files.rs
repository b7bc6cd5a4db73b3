//! Module files that cannot be read. Those that can are tested with the hosts, in the root package.

use std::io::Write;

use fhoist_frontend::modfile::from_bytes;
use fhoist_frontend::source::Sources;
use flate2::write::GzEncoder;

fn gfortran(version: &str, body: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(encoder, "GFORTRAN module version '{version}' created from m.f90\n{body}").unwrap();
    encoder.finish().unwrap()
}

fn read(bytes: &[u8]) -> Result<String, String> {
    from_bytes(&mut Sources::default(), "m", "m.mod".as_ref(), bytes).map(|file| file.name.text)
}

#[test]
fn only_known_versions_are_read() {
    let empty = "()".repeat(8);
    for version in ["15", "16"] {
        assert_eq!(read(&gfortran(version, &empty)).unwrap(), "m");
    }
    assert_eq!(read(&gfortran("17", &empty)).unwrap_err(), "version 17 of gfortran's module files");
    assert_eq!(read("\u{feff}!mod$ v1 sum:0\nmodule m\nend".as_bytes()).unwrap(), "m");
    assert_eq!(read("\u{feff}!mod$ v2 sum:0\n".as_bytes()).unwrap_err(), "an unknown version of flang's module files");
    assert_eq!(read(b"V34 :0x24 m").unwrap_err(), "a module file of an unknown compiler");
}

#[test]
fn damage_is_reported() {
    let whole = gfortran("15", &"()".repeat(8));
    let damaged = [
        whole[..whole.len() / 2].to_vec(),
        gfortran("15", "() ('open"),
        gfortran("15", &"(".repeat(100_000)),
        gfortran("15", "()()()()()()()('x' 0 2)"),
        "\u{feff}!mod$ v1 sum:0\nmodule other\nend".into(),
    ];
    for bytes in damaged {
        assert_eq!(read(&bytes).unwrap_err(), "a damaged module file");
    }
}
