//! A kernel that uses modules which the host compiled gives the results that the host's own kernel gives.

use crate::support::{Platform, Sandbox, same_lines};

fn compare_with_host(platform: Platform) {
    let sandbox = Sandbox::new();
    sandbox.write("modules.f90", include_str!("modules.f90"));
    sandbox.write("user.f90", include_str!("user.f90"));
    sandbox.write("main.f90", include_str!("main.f90"));
    let host = |arguments| sandbox.run_with(platform.host(), arguments).unwrap();
    host("-c modules.f90 user.f90 main.f90");
    host("modules.o user.o main.o -o theirs");
    sandbox.fhoist(&format!("{} -c user.f90 -o ours.o", platform.flags())).unwrap();
    host("modules.o ours.o main.o -o ours");
    same_lines(&sandbox.run(&["./ours"]).unwrap(), &sandbox.run(&["./theirs"]).unwrap()).unwrap();
}

#[test]
fn gfortran() {
    compare_with_host(Platform::Gfortran);
}

#[test]
fn flang() {
    compare_with_host(Platform::Flang);
}

#[test]
fn a_threadprivate_variable_is_not_taken_for_a_shared_one() {
    for platform in [Platform::Gfortran, Platform::Flang] {
        let sandbox = Sandbox::new();
        sandbox.write("modules.f90", include_str!("modules.f90"));
        sandbox.write("user.f90", "subroutine user\nuse facade\nper_thread = 1\nend");
        sandbox.run_with(platform.host(), "-fopenmp -fsyntax-only modules.f90").unwrap();
        let message = sandbox.fhoist(&format!("{} -c user.f90", platform.flags())).unwrap_err();
        assert!(message.contains("not supported: THREADPRIVATE"), "{message}");
    }
}
