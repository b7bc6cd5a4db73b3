/* Checks the compiled functions on edge cases and a seeded sample: `sample COUNT [rough]`.

   It prints a line for each function: its name, a digest of the first results, and the largest error in ULP among the
   edge cases and COUNT samples. With a COUNT of 0 nothing is compared with the reference, which is slow under qemu.
   Rough functions may be 4 ULP off and raise any exception. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"

enum { DIGESTED = 1000, LONGEST_PIECE = 37, ROUGH_ULP = 4 };

static uint64_t state;

static uint64_t random_bits(void) {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static double between(double low, double high) { return low + (high - low) * ((random_bits() >> 11) * 0x1p-53); }

static double in_binades(int least, int most) {
    double size = between(1, 2);
    size = ldexp(size, least + (int)(random_bits() % (most - least + 1)));
    return random_bits() % 2 ? size : -size;
}

static double argument(const struct function *f, int single) {
    switch (random_bits() % 8) {
    case 0: return single ? in_binades(-149, 126) : in_binades(-1074, 1022);
    case 1: return in_binades(-62, 24);
    case 2: return 1 + in_binades(-53, -3);
    case 3: return (random_bits() % 1000000) * M_PI_2;
    case 4: return between(-1, 1) * (single ? 110 : 760);
    case 5: return between(-1, 1);
    default: return between(f->low, f->high);
    }
}

/* Half of the powers spread over the whole range of results. */
static double second_argument(const struct function *f, int single, double x) {
    if (strcmp(f->name, "pow") || random_bits() % 2) return argument(f, single);
    double rough_log2 = fabs(x - 1) < 0.5 ? (x - 1) * M_LOG2E : ilogb(x) + 0.5;
    double y = between(-1, 1) * (single ? 155 : 1100) / rough_log2;
    return x < 0 ? trunc(y) : y;
}

/* Each is taken with both signs. */
static const double EDGES[] = {
    0, INFINITY, NAN, 1, 2, 3, 4, 10, 1000, 1e22, 0.5, 0.25, 1 + DBL_EPSILON, 1 - DBL_EPSILON / 2, 1 + FLT_EPSILON,
    DBL_TRUE_MIN, DBL_MIN, DBL_MAX, FLT_TRUE_MIN, FLT_MIN, FLT_MAX, 1e-160, 1e160, 1e-20, M_PI, M_PI_2, 88.7, 103.9,
    709.7, 710.4, 745.1, 27.2, 0x1p20, 0x1p53 - 1, 0x1.6ac5b262ca1ffp+849 /* nearest to a multiple of pi/2 */,
};
enum { EDGE_COUNT = 2 * sizeof EDGES / sizeof *EDGES };

static double edge(int place) { return place % 2 ? -EDGES[place / 2] : EDGES[place / 2]; }

/* Calls a kernel on doubles that hold numbers of its precision, and gives the exceptions that it raises. */
static int run(const struct function *f, int single, int n, const double *x, const double *y, double *result) {
    float narrow[3][n];
    for (int i = 0; single && i < n; i++) narrow[0][i] = x[i], narrow[1][i] = y[i];
    feclearexcept(FE_ALL_EXCEPT);
    single ? f->kernel4(n, narrow[0], narrow[1], narrow[2]) : f->kernel8(n, x, y, result);
    int raised = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
    for (int i = 0; single && i < n; i++) result[i] = narrow[2][i];
    return raised;
}

static int raised_by_library(const struct function *f, int single, double x, double y) {
    feclearexcept(FE_ALL_EXCEPT);
    single ? f->library4(x, y) : f->library8(x, y);
    return fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
}

static uint64_t bits_of(double value) {
    uint64_t bits = 1;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    return bits;
}

static int is_complex(const struct function *f) { return !strncmp(f->name, "complex", strlen("complex")); }

static int is_rough, failures;

static void fail(const struct function *f, int single, double x, double y, double result, const char *why) {
    if (failures++ < 40) fprintf(stderr, "%s%s(%a, %a) = %a %s\n", f->name, single ? "f" : "", x, y, result, why);
}

/* A loop of another length, in which no other argument is a neighbour, must give the same bits. */
static void check_alone(const struct function *f, int single, int n, double x, double y, double expected) {
    double xs[n], ys[n], results[n];
    for (int i = 0; i < n; i++) xs[i] = x, ys[i] = y;
    int raised = run(f, single, n, xs, ys, results), allowed = raised_by_library(f, single, x, y);
    if (raised & ~allowed && !is_rough) fail(f, single, x, y, expected, "raises more than the C library");
    int is_due = is_complex(f) ? 0 : allowed & ~FE_UNDERFLOW; /* The library computes both parts of a complex result. */
    if (is_due & ~raised && !is_rough) fail(f, single, x, y, expected, "raises less than the C library");
    for (int i = 0; i < n; i++)
        if (bits_of(results[i]) != bits_of(expected)) return fail(f, single, x, y, results[i], "in a shorter loop");
}

static double error_of(const struct function *f, int single, double x, double y, double result) {
    long double exact = f->reference(x, y);
    double error = error_in_ulp(result, exact, single);
    int is_exact = exact == (single ? (float)exact : (double)exact) && (!is_rough || x == 0);
    double limit = is_complex(f) ? ROUGH_ULP : is_exact ? 0 : is_rough ? ROUGH_ULP : 1;
    if (error > limit) fail(f, single, x, y, result, "is too far off");
    return error;
}

static void check(const struct function *f, int single, long samples) {
    static double x[DIGESTED], y[DIGESTED], results[DIGESTED];
    long edges = f->arguments == 2 ? EDGE_COUNT * EDGE_COUNT : EDGE_COUNT, digested = edges + DIGESTED;
    uint64_t digest = state = 0;
    double worst = 0;
    for (long first = 0; first < digested || first < edges + samples; first += DIGESTED) {
        for (long i = 0, place = first; i < DIGESTED; i++, place++) {
            x[i] = place < edges ? edge(place % EDGE_COUNT) : argument(f, single);
            y[i] = place < edges ? edge(place / EDGE_COUNT) : second_argument(f, single, x[i]);
            if (single) x[i] = (float)x[i], y[i] = (float)y[i];
        }
        run(f, single, DIGESTED, x, y, results);
        for (long i = 0, place = first; i < DIGESTED; i++, place++) {
            if (place < digested) digest = (digest ^ digest >> 32 ^ bits_of(results[i])) * 0x100000001b3;
            if (place < digested || samples) check_alone(f, single, 1 + place % LONGEST_PIECE, x[i], y[i], results[i]);
            if (samples) worst = fmax(worst, error_of(f, single, x[i], y[i], results[i]));
        }
    }
    printf("%s%s %016llx %.2f\n", f->name, single ? "f" : "", (unsigned long long)digest, worst);
}

int main(int count, char **words) {
    is_rough = count > 2;
    for (const struct function *f = FUNCTIONS; f->name; f++)
        for (int single = 0; single < 2; single++) check(f, single, count > 1 ? atol(words[1]) : 0);
    return failures != 0;
}
