//! `fhoist compare`. The counts are held to bodies that are cut out and counted here in another way.

use serde_json::Value;

use super::{failure, json, with_kernel};
use crate::support::Sandbox;

const SVE: &str = "-O3 --target=aarch64-linux-gnu -mcpu=neoverse-v1";
const AVX2: &str = "-O3 --target=x86_64-linux-gnu -march=x86-64-v3";

fn only_loop(sandbox: &Sandbox, flags: &str) -> Value {
    let report = json(sandbox, &format!("compare k.f90 {flags}"));
    assert_eq!(report["loops"].as_array().unwrap().len(), 1);
    report["loops"][0].clone()
}

/// The instructions from the first line that ends in `label` to the branch that ends the block.
fn block<'a>(listing: &'a str, label: &str, branches: &[&str]) -> Vec<&'a str> {
    let lines = listing
        .lines()
        .skip_while(|line| !line.split("  ; preds").next().unwrap().trim_end().ends_with(label))
        .skip(1)
        .map(str::trim);
    let lines: Vec<_> = lines.filter(|line| !line.starts_with(['.', '#', '/'])).collect();
    let end = lines.iter().position(|line| branches.iter().any(|branch| line.starts_with(branch))).unwrap();
    lines[..=end].to_vec()
}

fn lines_with(block: &[&str], text: &str) -> usize {
    block.iter().filter(|line| line.contains(text)).count()
}

#[test]
fn flang_subtracts_a_lower_bound_in_the_vector_body_and_fhoist_does_not() {
    let pair = only_loop(&with_kernel("offset_add"), "-O3 -mcpu=neoverse-v1");
    assert_eq!((&pair["procedure"], &pair["line"]), (&"offset_add".into(), &16.into()));
    for (side, subtractions) in [("flang", 1), ("fhoist", 0)] {
        assert_eq!((&pair[side]["vectorized"], &pair[side]["scalable"]), (&true.into(), &true.into()), "{side}");
        assert_eq!(pair[side]["subtractions"], subtractions, "{side}");
        assert!(pair[side]["estimated_cycles_per_element"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn a_light_complex_loop_is_vectorized_on_sve_without_gathers() {
    let ours = &only_loop(&with_kernel("models/power_monitor"), SVE)["fhoist"];
    assert_eq!((&ours["scalable"], &ours["gathers"]), (&true.into(), &0.into()));
}

#[test]
fn counts_match_the_bodies_that_flang_prints() {
    let sandbox = with_kernel("models/many_bounds");
    for (flags, branch) in [(SVE, "b."), (AVX2, "j")] {
        let counts = &only_loop(&sandbox, flags)["flang"];
        let print = |form| sandbox.run_with("flang-22", &format!("{flags} -S {form} -o - k.f90")).unwrap();
        let (llvm, asm) = (print("-emit-llvm"), print("-fverbose-asm"));
        let (llvm, asm) = (block(&llvm, "vector.body:", &["br "]), block(&asm, " %vector.body", &[branch]));
        assert_eq!(counts["ir_instructions"], llvm.len(), "{flags}");
        assert_eq!(counts["subtractions"], lines_with(&llvm, " = sub "), "{flags}");
        assert_eq!(counts["instructions"], asm.len(), "{flags}");
        assert_eq!(counts["spills"], lines_with(&asm, "Spill") + lines_with(&asm, "Reload"), "{flags}");
        assert_eq!(counts["reloads"], lines_with(&asm, "Reload"), "{flags}");
    }
}

#[test]
fn flang_goes_to_the_stack_more_often_on_the_spilling_kernel() {
    let pair = only_loop(&with_kernel("models/material_tables"), AVX2);
    for count in ["spills", "outer_spills"] {
        let [theirs, ours] = ["flang", "fhoist"].map(|side| pair[side][count].as_u64().unwrap());
        assert!(theirs > ours, "{count}: {theirs} against {ours}");
    }
}

/// Nine tables fit x86-64's registers at one address each, and do not with a lower bound beside each.
#[test]
fn lower_bounds_make_flang_spill_in_a_body_where_fhoist_does_not() {
    let each = |text: &str, between| Vec::from_iter((1..=9).map(|k| text.replace('#', &k.to_string()))).join(between);
    let (names, tables, sum) = (each("t#", ", "), each("t#(lb(#):*)", ", "), each("t#(m(i))", " + "));
    let source = format!(
        "subroutine s(lb, n, m, a, {names})\ninteger lb(9), m(n)\nreal a(n)\nreal {tables}\ndo i = 1, n\na(i) = {sum}\nend do\nend\n"
    );
    let pair = only_loop(Sandbox::new().write("k.f90", source), "-O3 --target=x86_64-linux-gnu -march=x86-64");
    assert_eq!(pair["fhoist"]["spills"], 0);
    assert!(pair["flang"]["spills"].as_u64() >= Some(3), "{}", pair["flang"]["spills"]);
}

#[test]
fn an_interchanged_loop_is_paired_by_its_statements() {
    let pair = only_loop(&with_kernel("row_major_update"), AVX2);
    assert_eq!((&pair["line"], &pair["fhoist"]["vectorized"]), (&14.into(), &true.into()));
    assert_eq!(pair["verdict"]["better"], "fhoist");
}

#[test]
fn fused_statements_are_judged_together() {
    let report = json(&with_kernel("tracer_advect"), &format!("compare k.f90 {AVX2}"));
    assert_eq!(report["loops"][0]["verdict"]["lines"], serde_json::json!([17, 22, 27]));
    assert_eq!(report["loops"][0]["flang"]["fused_with"], serde_json::json!([]));
}

#[test]
fn fused_loops_share_their_bars_in_the_chart() {
    let page = with_kernel("tracer_advect").fhoist(&format!("compare k.f90 {AVX2} --format=html")).unwrap();
    assert_eq!(page.matches(">tracer_advect, 17–27<").count(), 2);
    assert_eq!(page.matches("<rect").count(), 4);
}

#[test]
fn statements_merged_into_one_vector_are_still_one_loop() {
    let statements = ["", "+1", "+2", "+3"].map(|next| format!("y(i{next}) = y(i{next}) + a*x(i{next})\n")).concat();
    let source =
        format!("subroutine s(m, n, a, x, y)\nreal(8) a, x(*), y(*)\ndo i = m, n, 4\n{statements}end do\nend\n");
    let pair = only_loop(Sandbox::new().write("k.f90", source), AVX2);
    for side in ["flang", "fhoist"] {
        let lines = pair[side]["bodies"]["asm"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap());
        // An iteration of the source fills one register.
        assert_eq!(pair[side]["elements"], lines.filter(|line| line.contains("vfmadd")).count() as f64, "{side}");
        assert_eq!(pair[side]["other_parts"], serde_json::json!([]), "{side}");
    }
}

#[test]
fn a_loop_that_does_only_part_of_the_work_is_not_called_better() {
    let pair = only_loop(&with_kernel("openmp/gravity"), &format!("{AVX2} -fopenmp"));
    assert_eq!((&pair["flang"]["partial"], &pair["fhoist"]["partial"]), (&true.into(), &false.into()));
    assert_ne!(pair["verdict"]["better"], "flang");

    let source = "subroutine s(a, b, x)\n  real a(:), b(:)\n  x = norm2(a + b)\nend\n";
    let pair = only_loop(Sandbox::new().write("k.f90", source), AVX2);
    assert_eq!((&pair["flang"]["partial"], &pair["verdict"]), (&true.into(), &Value::Null));
}

#[test]
fn a_complex_number_in_a_register_is_one_element() {
    let source =
        "subroutine s(n, k, x, y, t)\ncomplex x(*), y(*), t\ndo i = 1, n\nt = t + x(k*i)*y(k*i)\nend do\nend\n";
    let theirs = &only_loop(Sandbox::new().write("k.f90", source), AVX2)["flang"];
    let lines = theirs["bodies"]["asm"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap());
    assert_eq!(theirs["elements"], lines.filter(|line| line.contains("addsub")).count() as f64);
    assert_eq!(theirs["vectorized"], false);
}

#[test]
fn copies_for_a_call_are_not_elements() {
    let sandbox = Sandbox::new();
    let source =
        "subroutine s(n, a, b)\n  real a(n), b(n)\n  do i = 1, n\n    a(i) = f([b(i), 1.0, a(i)])\n  end do\nend\n";
    let pair = only_loop(sandbox.write("k.f90", source), "-O1");
    assert_eq!(pair["fhoist"]["elements"], 1.0);
}

#[test]
fn an_outlined_nest_keeps_the_name_of_its_procedure() {
    let sandbox = Sandbox::new();
    let source = "subroutine s(n, a)\n  real a(n,n)\n  pause\n  do i = 1, n\n    a(i,:) = 2*a(i,:)\n  end do\nend\n";
    let report = json(sandbox.write("k.f90", source), "compare k.f90");
    assert_eq!((&report["loops"][0]["procedure"], &report["loops"][0]["line"]), (&"s".into(), &5.into()));
    assert!(report["left_to_host"][0].as_str().unwrap().contains("PAUSE"));
}

#[test]
fn the_report_says_when_flang_is_better() {
    let text = with_kernel("triad").fhoist(&format!("compare k.f90 {AVX2} --disable=vectorize")).unwrap();
    assert!(text.contains("flang's loop is better"), "{text}");
}

#[test]
fn switches_add_a_column_each() {
    let pair = only_loop(&with_kernel("offset_add"), &format!("{SVE} --switches"));
    assert_eq!(Vec::from_iter(pair["without"].as_object().unwrap().keys()), ["nsw", "promote", "reassociate"]);
    assert!(pair["without"]["reassociate"]["index_ops"].as_u64() > pair["fhoist"]["index_ops"].as_u64());
}

#[test]
fn each_stage_is_shown_side_by_side_within_the_width() {
    let sandbox = with_kernel("offset_add");
    for (stage, left, right) in
        [("fir", "ext_array_coor", "xarray_coor"), ("llvm", "fadd", "fadd"), ("asm", "ldr", "fadd")]
    {
        let text = sandbox.fhoist(&format!("compare k.f90 {SVE} --stage={stage}")).unwrap();
        let halves: Vec<_> = text.lines().filter_map(|line| line.split_once(" |")).collect();
        assert!(halves.iter().any(|half| half.0.contains(left)), "{text}");
        assert!(halves.iter().any(|half| half.1.contains(right)), "{text}");
        assert!(text.lines().all(|line| line.chars().count() <= 120) && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn the_page_keeps_the_users_text_as_text() {
    let sandbox = Sandbox::new();
    let source = "subroutine s(a)\n  real a(:)\n  a = 2*a ! </pre><script>alert(1)</script>\nend\n";
    sandbox.write("<b>é.f90", source).fhoist("compare <b>é.f90 --format=html -o page.html").unwrap();
    let page = std::fs::read_to_string(sandbox.path("page.html")).unwrap();
    assert!(page.contains("&lt;script&gt;") && page.contains("&lt;b&gt;é.f90:3") && page.contains("<rect"));
    assert!(!page.contains("<script") && !page.contains("<b>") && !page.contains("http"));
}

#[test]
fn wrong_requests_are_refused_with_advice() {
    let sandbox = with_kernel("triad");
    for (arguments, status, message) in [
        (&["compare"][..], 2, "one source file"),
        (&["compare", "k.f90", "-o", "k.f90"], 2, "would overwrite"),
        (&["compare", "k.f90", "--flang=gfortran"], 2, "is not flang"),
        (&["compare", "k.f90", "--flang=./absent"], 1, "cannot find the compiler"),
        (&["compare", "absent.f90"], 1, "absent.f90"),
    ] {
        let (code, stderr) = failure(&sandbox, arguments);
        assert!(code == Some(status) && stderr.contains(message), "{arguments:?}: {code:?} {stderr}");
    }
    let without_path = sandbox.output(&["env", "PATH=", crate::support::FHOIST, "compare", "k.f90"]);
    assert!(String::from_utf8_lossy(&without_path.stderr).contains("--flang"));
}
