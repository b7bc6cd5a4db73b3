//! The example projects, built by the real tools.

use super::{assert_holds, shell, summary};
use crate::support::Sandbox;

/// Runs a script in a copy of an example, and checks what it prints and how many loop nests fhoist compiled.
#[track_caller]
fn check(example: &str, script: &str, printed: &str, nests: &str) {
    let sandbox = Sandbox::new();
    assert_holds(&shell(&sandbox, &format!("cp -r \"$REPOSITORY/examples/{example}/.\" .\n{script}")), printed);
    assert_holds(&summary(&sandbox), &format!("loop nests: {nests} "));
}

#[track_caller]
fn check_heat(script: &str) {
    check("heat", script, "heat left: 248.676419\n", "3 of 3");
}

#[test]
fn make() {
    check_heat("make -j4 FC=fhoist >&2; ./heat");
}

#[test]
fn cmake_under_gfortran() {
    check_heat("FC=fhoist cmake -G Ninja -B build >&2; cmake --build build >&2; build/heat");
}

#[test]
fn cmake_under_flang() {
    check_heat(
        "export FC=fhoist FHOIST_HOST=flang-22
        cmake -B build -DCMAKE_BUILD_TYPE=Release >&2; cmake --build build >&2; nm build/heat | grep -q _QMplates; build/heat",
    );
}

#[test]
fn cmake_and_meson_ask_for_lto() {
    let has_ir = "objdump -h $(find build -name '*.o') | grep -q fhoist.ir; build/heat";
    check_heat(&format!(
        "FC=fhoist cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON >&2
        cmake --build build -j2 >&2; {has_ir}"
    ));
    check_heat(&format!("FC=fhoist meson setup build -Db_lto=true >&2; meson compile -C build >&2; {has_ir}"));
}

#[test]
fn meson() {
    check_heat("FC=fhoist meson setup build >&2; meson compile -C build >&2; build/heat");
}

#[test]
fn fpm() {
    check_heat("fpm run --profile release --compiler fhoist-gfortran");
}

#[test]
fn open_mpi() {
    let script = "OMPI_FC=fhoist mpif90 -O2 pi.f90 -o pi
        mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -np 2 ./pi";
    check("mpi", script, "pi is 3.14159265 on 2 ranks", "1 of 1");
}

#[test]
fn f2py() {
    let script = "/usr/bin/python3 -m numpy.f2py -c --f90exec=fhoist --f77exec=fhoist -m smooth smooth.f90 >&2
        /usr/bin/python3 -c 'import smooth; print(smooth.filters.average([1, 2, 6, 4]))'";
    check("f2py", script, "[3. 4.]", "1 of 1");
}

#[test]
fn the_package_works_outside_the_checkout_without_llvm() {
    let script = r#"cp "$REPOSITORY"/spec-kernels/offset_add.f90 .
        "$REPOSITORY/scripts/package" bin/fhoist packages >&2
        tar -xf packages/*.tar.gz; dpkg-deb -x packages/*.deb root; cmp fhoist-*/bin/fhoist root/usr/bin/fhoist
        root/usr/bin/fhoist -O3 --fallback=never -c offset_add.f90; test -s offset_add.o -a -s root/usr/share/man/man1/fhoist.1.gz
        dpkg-deb -f packages/*.deb Depends; ldd root/usr/bin/fhoist"#;
    let needs = shell(&Sandbox::new(), script).to_lowercase();
    assert_holds(&needs, "libc6");
    assert!(!needs.contains("llvm") && !needs.contains("mlir"), "{needs}");
}
